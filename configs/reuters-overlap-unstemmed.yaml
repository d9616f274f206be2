title: Reuters stand-in, without stemming
extends: reuters-overlap.yaml
preprocessing: {stemming: none}
