"""Turn texts into vectors with a pretrained sentence encoder.

- `choice` decides which encoder a setting stands for, and which of its files are used.
- `encoder` runs that encoder, and caches what it computes.
- `hub` gets the files, from a folder or from Hugging Face.
- `recipe` reads the encoder's sentence-transformers settings.
- `bert` writes an ONNX graph for an encoder that comes as weights alone.
"""
