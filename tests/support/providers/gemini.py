"""Gemini's generateContent API."""

import base64
import json

from tests.support.providers.rules import Provider, chat_form, digest, require

THOUGHT = "I weigh the board."
UNSIGNED = "skip_thought_signature_validator"


def having(content, key):
    return [part[key] for part in content["parts"] if key in part]


def words_of(part):
    if "functionResponse" not in part:
        return part.get("text") or json.dumps(part)
    said = part["functionResponse"]["response"].get("output", "")
    return "".join(block["text"] for block in said) if isinstance(said, list) else str(said)


def declarations(request):
    return [one for tool in request.get("tools", []) for one in tool["functionDeclarations"]]


def signature(path):
    model = path.rpartition("/")[2].partition(":")[0]
    return base64.b64encode(digest(model).encode()).decode()


def check_schema(schema):
    if isinstance(schema, dict) and str(schema.get("type")).upper() == "OBJECT":
        require(schema.get("properties"), "properties: should be non-empty for OBJECT type")
    if isinstance(schema, dict) and str(schema.get("type")).upper() == "ARRAY":
        require(schema.get("items"), "items: missing field")
    if isinstance(schema, dict | list):
        for inner in schema.values() if isinstance(schema, dict) else schema:
            check_schema(inner)


class Gemini(Provider):
    def environment(self, url):
        return {"GOOGLE_GEMINI_BASE_URL": url.removesuffix("/v1"), "GOOGLE_API_KEY": "gemini-test"}

    def check(self, path, request):
        contents = request["contents"]
        check_schema(declarations(request))
        require(contents[-1]["role"] == "user", "Requests must end with a user turn.")
        turn = max(
            place
            for place, one in enumerate(contents)
            if one["role"] == "user" and having(one, "text")
        )
        asked, before = [], None
        for place, content in enumerate(contents):
            require(content.get("parts"), "contents.parts must not be empty.")
            answered = [answer["name"] for answer in having(content, "functionResponse")]
            require(answered == asked, "The function responses must match the function calls.")
            asked = [call["name"] for call in having(content, "functionCall")]
            require(not asked or before == "user", "A function call must follow a user turn.")
            signed = having(content, "thoughtSignature")
            require(set(signed) <= {signature(path), UNSIGNED}, "Corrupted thought signature.")
            if asked and place > turn:
                first = next(part for part in content["parts"] if "functionCall" in part)
                require("thoughtSignature" in first, "Function call is missing a thought_signature")
            before = content["role"]

    def plain(self, request):
        contents = [request.get("systemInstruction", {"parts": []}), *request["contents"]]
        parts = [part for content in contents for part in content["parts"]]
        words = [words_of(p) for p in parts if "inlineData" not in p]
        mode = request.get("toolConfig", {}).get("functionCallingConfig", {}).get("mode", "")
        return chat_form(words, len(parts) - len(words), declarations(request), mode.lower())

    def too_long(self, tokens):
        return (
            f"The input token count exceeds the maximum number of tokens allowed ({self.window})."
        )

    def error(self, status, message):
        return {"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}

    def answer(self, path, request, reply, tokens):
        parts = [{"text": reply.text}] if reply.text else []
        parts += [{"functionCall": {"name": name, "args": given}} for name, given in reply.calls]
        if parts:
            parts[-len(reply.calls)]["thoughtSignature"] = signature(path)
        usage = {"promptTokenCount": tokens, "cachedContentTokenCount": tokens // 2}
        usage |= {"candidatesTokenCount": 15, "thoughtsTokenCount": 5}
        thought = {"content": {"role": "model", "parts": [{"text": THOUGHT, "thought": True}]}}
        said = {
            "content": {"role": "model", "parts": parts},
            "finishReason": reply.finish or "STOP",
        }
        usage["totalTokenCount"] = tokens + 20
        return [{"candidates": [thought]}, {"candidates": [said], "usageMetadata": usage}]
