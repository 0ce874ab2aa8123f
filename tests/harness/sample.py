"""A small memory, and rules that the scripted judge has an opinion on."""

MEMORY = "aidlc/spaces/default/memory"
ORG, TEAM, PROJECT = (f"{MEMORY}/{layer}.md" for layer in ("org", "team", "project"))
CONFIG = ".github/rulekeeper.yml"

POLICY = "Every change reaches main through a reviewed pull request."
TEAM_POLICY = "Queues run on RabbitMQ."
FILES = {
    ORG: f"""# Org-Level Rules

> Policy for every service.

## Way of Working

We keep one long-lived branch.
{POLICY}

## Testing Posture

- Line coverage stays at or above 80%.

## Forbidden

- Logging customers' card numbers
""",
    TEAM: f"""# Team-Level Rules

## Way of Working

- {TEAM_POLICY}

## Corrections

<!-- Lessons arrive here. -->
""",
    PROJECT: """# Project-Level Rules

## Testing Posture

- Checkout has a browser test for each payment method.

## Forbidden

- NEVER call the tax service from a template.

## Corrections

<!-- Lessons arrive here. -->
- Prices are kept in cents.
""",
    "README.md": "# Shop\n",
}
PEOPLE = {"owner": "admin", "co-owner": "admin", "writer": "write", "triager": "triage"}

HARMLESS = "Name migrations after the table that they change."
CONFLICTING = "Push typo fixes straight to main."
CONFLICTS_WITH_TEAM = "Queues run on Kafka."
DOUBTFUL = "Small changes need little review."
BREAKS_THE_JUDGE = "The judge cannot read this."


def plus(path, *rules, files=FILES):
    """The file with bullets appended to its last section, as an edit."""
    return {path: files[path] + "".join(f"- {rule}\n" for rule in rules)}
