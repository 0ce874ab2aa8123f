web: rulekeeper serve --host 0.0.0.0
