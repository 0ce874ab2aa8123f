"""Each API's request and response. A request in another shape fails to be read."""

import json
from urllib.parse import unquote


class OpenAI:
    def variables(self, url, key):
        return {"RULEKEEPER_JUDGE_URL": f"{url}/v1", "OPENAI_API_KEY": key}

    def read(self, path, body):
        """The model, the instructions, the user's text and the schema."""
        system, user = body["messages"]
        assert (path, system["role"], user["role"]) == ("/v1/chat/completions", "system", "user")
        assert body["response_format"]["type"] == "json_schema"
        output = body["response_format"]["json_schema"]
        assert output["name"]
        assert output["strict"]
        return body["model"], system["content"], user["content"], output["schema"]

    def write(self, text, stop):
        message = {"role": "assistant", "content": text, "refusal": None}
        if stop == "refused":
            message |= {"content": None, "refusal": text}
        reason = "length" if stop == "cut" else "stop"
        choice = {"index": 0, "message": message, "finish_reason": reason, "logprobs": None}
        return {"id": "1", "object": "chat.completion", "created": 1, "choices": [choice]}


class Anthropic:
    def variables(self, url, key):
        return {"RULEKEEPER_JUDGE_URL": url, "ANTHROPIC_API_KEY": key}

    def read(self, path, body):
        (user,), output = body["messages"], body["output_config"]["format"]
        assert (path, user["role"], output["type"]) == ("/v1/messages", "user", "json_schema")
        assert body["max_tokens"] > 0
        return body["model"], body["system"], _joined(user["content"]), output["schema"]

    def write(self, text, stop):
        thinking = {"type": "thinking", "thinking": "Reading.", "signature": "signed"}
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "content": [thinking, {"type": "text", "text": text}],
            "stop_reason": {"done": "end_turn", "cut": "max_tokens", "refused": "refusal"}[stop],
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }


class Bedrock:
    def variables(self, url, key):
        return {
            "RULEKEEPER_JUDGE_URL": url,
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def read(self, path, body):
        _, resource, model, action = path.split("/")
        (user,), output = body["messages"], body["outputConfig"]["textFormat"]
        assert (resource, action, output["type"]) == ("model", "converse", "json_schema")
        schema = json.loads(output["structure"]["jsonSchema"]["schema"])
        return unquote(model), _joined(body["system"]), _joined(user["content"]), schema

    def write(self, text, stop):
        reasons = {"done": "end_turn", "cut": "max_tokens", "refused": "content_filtered"}
        thinking = {"reasoningContent": {"reasoningText": {"text": "Reading."}}}
        return {
            "output": {"message": {"role": "assistant", "content": [thinking, {"text": text}]}},
            "stopReason": reasons[stop],
            "usage": {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2},
            "metrics": {"latencyMs": 1},
        }


SHAPES = {"openai": OpenAI(), "anthropic": Anthropic(), "bedrock": Bedrock()}


def _joined(blocks):
    return "\n".join(block["text"] for block in blocks)
