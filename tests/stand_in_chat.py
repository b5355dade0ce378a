"""An OpenAI-compatible endpoint on loopback. A test sets `reply` to say how it answers a prompt."""

from loopback import Loopback


class StandInChat(Loopback):
    def __init__(self):
        super().__init__()
        self.url += "/v1"
        self.reply = lambda prompt: "positive" if "love" in prompt else "negative"

    def prompts(self):
        return [request.json()["messages"][0]["content"] for request in self.requests if request.method == "POST"]

    def answer(self, request):
        if request.path == "/v1/models":
            return 200, {"data": [{"id": "/home/ada/tiny.gguf"}]}
        if request.path != "/v1/chat/completions":
            return 404, {}
        reply = self.reply(request.json()["messages"][0]["content"])
        if isinstance(reply, tuple):
            return reply
        return 200, {"choices": [{"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}]}
