"""Get clips and subtitles from video sites, or cut clips from videos on disk."""
