"""The egglog term language, loading, the saturation loop and the snapshot."""
