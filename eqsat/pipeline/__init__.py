"""From a `Program` to a plain outcome: pieces, saturation and extraction."""
