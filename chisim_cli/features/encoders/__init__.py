"""Pretrained sentence encoders: finding, pinning and running one, and caching its vectors."""
