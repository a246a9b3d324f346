"""The rules that apply to narration alone, the last of which is a learned judge."""
