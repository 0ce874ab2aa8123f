"""What Rulekeeper writes on GitHub."""
