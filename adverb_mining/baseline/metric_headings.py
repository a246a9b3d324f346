"""The heading of each metric in a table. Help needs their names, so this module imports nothing heavy."""

from adverb_mining.defaults import PAIRED_ACCURACY

METRIC_HEADINGS = {
    PAIRED_ACCURACY: "Paired accuracy",
    "antonym_accuracy": "Accuracy, rows",
    "antonym_accuracy_macro": "Accuracy, adverbs",
    "map_weighted": "mAP, weighted",
    "map_macro": "mAP, macro",
}
