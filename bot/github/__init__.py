"""The parts of GitHub's REST API that Rulekeeper uses."""
