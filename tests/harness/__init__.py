"""What tests and the demo need around the product: a server process, a judge and sample rules."""
