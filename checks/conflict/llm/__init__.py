"""What a language model is asked about a rule, and what is believed of its answer."""
