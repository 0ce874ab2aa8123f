"""What Rulekeeper does on GitHub, one behaviour to a module. Each is safe to repeat."""
