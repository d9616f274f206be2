"""What a job is given: options, typed settings, labelled documents and saved models."""
