"""The history: its tables, the one writer, and reads that show each viewer only what they may see."""
