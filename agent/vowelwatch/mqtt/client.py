"""paho's client, with the few things that need its private parts."""

from collections.abc import Callable, Iterable

from paho.mqtt.client import Client, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion, MessageType, MQTTErrorCode, MQTTProtocolVersion

_NO_PROPERTIES = b"\0"


class MqttClient(Client):
    """Reads the reason codes of PUBACK and DISCONNECT itself.

    paho raises on a code that it does not expect, such as Mosquitto's for a message that is too
    large, and before 2.2 loses that of a short DISCONNECT. Its `on_publish` also fires for a
    QoS 0 message that was only written, which must never pass for an acknowledgement.
    """

    def __init__(self, client_id: str) -> None:
        super().__init__(
            CallbackAPIVersion.VERSION2,
            client_id,
            protocol=MQTTProtocolVersion.MQTTv5,
            reconnect_on_failure=False,
        )
        # We keep to the broker's window ourselves, so paho has no reason to queue anything.
        self.max_inflight_messages = 0
        self.on_puback: Callable[[int, int], None] | None = None
        self.parting_code: int | None = None
        """Why the broker ended the connection, if it said."""

    @property
    def unwritten_packets(self) -> int:
        return len(self._out_packet)

    def ping_every(self, seconds: int) -> None:
        self._keepalive = seconds

    def publish_together(self, topic: str, payloads: Iterable[bytes], retain: bool) -> None:
        """At QoS 0, in one write: a write of its own costs each message far more than packing."""
        head, packets = bytearray(), bytearray()
        self._pack_str16(head, topic)
        head += _NO_PROPERTIES
        for payload in payloads:
            packets.append(MessageType.PUBLISH | retain)
            self._pack_remaining_length(packets, len(head) + len(payload))
            packets += head + payload
        self._packet_queue(MessageType.PUBLISH, packets, 0, 0, MQTTMessageInfo(0))

    def _packet_handle(self) -> MQTTErrorCode:
        packet = self._in_packet
        kind, body = packet["command"] & 0xF0, packet["packet"]
        if kind == MessageType.PUBACK and len(body) >= 2 and self.on_puback:
            self.on_puback(int.from_bytes(body[:2]), int.from_bytes(body[2:3]))
            del body[2:]
        elif kind == MessageType.DISCONNECT:
            self.parting_code = int.from_bytes(body[:1])
            body.clear()
        packet["remaining_length"] = len(body)
        return super()._packet_handle()
