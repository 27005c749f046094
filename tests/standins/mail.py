"""A real SMTP server that keeps what it gets."""

import email
import email.policy
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from . import free_port


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def text(self, index=-1):
        return self[index].get_body(("plain",)).get_content()


@contextmanager
def receiving_mail():
    controller = Controller(mailbox := Mailbox(), "127.0.0.1", free_port())
    controller.start()
    mailbox.url = (
        f"mailto://127.0.0.1:{controller.port}?from=photoplay@example.org&to=ada@example.org&mode=insecure"
    )
    try:
        yield mailbox
    finally:
        controller.stop()
