"""From bytes to labelled documents."""
