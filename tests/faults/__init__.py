"""`make faults`: seed faults into a copy of the source, and see whether CI would catch them."""
