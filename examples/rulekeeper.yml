# Copy to .github/rulekeeper.yml. Every key is optional.

# `observe` reports what would block and blocks nothing.
mode: enforce

# Who may approve changes to org.md and allow findings.
owners:
  - example/platform

levels:
  hidden-text: failure
  duplicate: notice
