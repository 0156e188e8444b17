"""Lines, or pieces of them, that are swept side by side: one for each lane or work-item."""
