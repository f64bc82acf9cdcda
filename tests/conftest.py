import os

# Before anything imports JAX: stay on the CPU, and keep libtpu from looking for a cloud metadata server.
os.environ.update(JAX_PLATFORMS="cpu", TPU_SKIP_MDS_QUERY="1")
