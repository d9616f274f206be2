"""Give `Encoder` to `classifier/`. Delete this file once that imports it from `encoder`."""

from chisim_cli.features.encoders.encoder import Encoder

__all__ = ["Encoder"]
