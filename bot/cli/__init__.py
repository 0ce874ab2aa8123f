"""The `rulekeeper` command. Each module imports heavy parts only when its command runs."""
