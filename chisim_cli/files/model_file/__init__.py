"""What all model files share: the container, and the kinds of field."""
