"""The hri node turns ROS4HRI's speech into turns, and the assistant's requests into intents."""

import json
import re
import time
from dataclasses import fields, replace
from functools import partial
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.time import Time
from std_msgs.msg import String

from rei_bridges.hri.intents import Intent
from rei_bridges.hri.outbox import Instruction, Outbox
from rei_bridges.hri.persons import Persons
from rei_bridges.hri.voices import Sentence, Voices
from rei_bridges.parameters import HriParameters
from rei_bridges.ros.packages import message_types
from rei_bridges.ros.subscriptions import Source, Subscriptions
from rei_core import ActionRequest, Person, Speaker, Turn, messages
from rei_core.ros import ManagedNode, convert, run_node, topics
from rei_interfaces import msg

_POLL_SECONDS = 0.1


class HriNode(ManagedNode):
    """Connects `Voices`, `Persons` and `Outbox` to the topics of ROS4HRI and of the assistant."""

    settings: HriParameters

    def __init__(self) -> None:
        self._hri, self._actions = message_types("hri", "hri_msgs", "hri_actions_msgs")
        super().__init__("hri", HriParameters)
        self._humans = self.resolve_topic_name(self.settings.humans_namespace)
        self._speech_topic = re.compile(rf"{self._humans}/voices/([^/]+)/speech")
        self._persons = Persons(self.settings.grace_seconds, self.count)
        self._voices = Voices(self.settings, self._persons, self.count, self.drop)
        self._outbox = Outbox(self.settings, self.drop)
        self._inputs = Subscriptions(self)
        self._utterances = self.advertise(replace(topics.UTTERANCE, qos=topics.BURST))
        self._people = self.advertise(topics.PEOPLE) if self.settings.publish_people else None
        self._published_people: tuple[Person, ...] = ()
        if self.settings.publish_intents:
            self._intents = self.advertise(
                topics.Topic(self.settings.intents_topic, self._actions.Intent, topics.BURST)
            )
            self.subscribe(replace(topics.CANCEL, qos=topics.BURST), self._on_cancel)
            self.subscribe(topics.RESOLVED_INSTRUCTION, self._on_instruction)
            self.subscribe(topics.REQUESTS, self._on_requests)
        self.create_timer(_POLL_SECONDS, self._poll, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _poll(self) -> None:
        names = (name for name, _ in self.get_topic_names_and_types())
        found = filter(None, map(self._speech_topic.fullmatch, names))
        advertised = [match[1] for match in found if self.count_publishers(match[0])]
        self._voices.note_publishers(advertised, time.monotonic())
        self._update_subscriptions()
        self._publish_people_and_turns()
        for intent in self._outbox.due(time.monotonic()):
            self._send_intent(intent)

    def _update_subscriptions(self) -> None:
        now = time.monotonic()
        sources = {
            "voices/tracked": Source(self._hri.IdsList, self._track_voices),
            "persons/tracked": Source(self._hri.IdsList, self._track_persons),
        }
        for voice in self._voices.wanted(now):
            on_speech = partial(self._on_speech, voice)
            sources[f"voices/{voice}/speech"] = Source(self._hri.LiveSpeech, on_speech, events=True)
        for person in self._persons.ids(now):
            for detail in ("voice_id", "name", "alias"):
                on_detail = partial(self._on_person_detail, person, detail)
                sources[f"persons/{person}/{detail}"] = Source(String, on_detail)
        self._inputs.follow({f"{self._humans}/{name}": one for name, one in sources.items()})

    def _track_voices(self, tracked: Any, _: int) -> None:
        self._voices.track(tracked.ids, time.monotonic())
        self._update_subscriptions()

    def _track_persons(self, tracked: Any, _: int) -> None:
        self._persons.track(tracked.ids, time.monotonic())
        self._update_subscriptions()

    def _on_person_detail(self, person: str, detail: str, value: Any, _: int) -> None:
        if detail == "voice_id":
            self._persons.set_voice(person, value.data, time.monotonic())
        elif detail == "name":
            self._persons.set_name(person, value.data)
        else:
            self._persons.set_alias(person, value.data)

    def _on_speech(self, voice: str, speech: Any, sent: int) -> None:
        stamp = speech.header.stamp.sec * 10**9 + speech.header.stamp.nanosec
        self._voices.add(Sentence(voice, speech.final, max(stamp, 0), sent), time.monotonic())
        self._publish_people_and_turns()

    def _publish_people_and_turns(self) -> None:
        """Publishes the people first, so that the assistant is likely to know who speaks."""
        people = self._persons.people(time.monotonic())
        if self._people and self.active and people != self._published_people:
            self._published_people = people
            message = msg.People(people=[msg.Person(id=one.id, name=one.name) for one in people])
            message.header.stamp = self.now()
            self._people.publish(message)
        for sentence in self._voices.due(time.monotonic()):
            if not self.active:
                self.drop("the node is not active")
                continue
            self._outbox.speakers[sentence.id] = sentence.person
            turn = Turn(Speaker.HUMAN, sentence.text, sentence.person)
            stamp = Time(nanoseconds=sentence.stamp).to_msg()
            self._utterances.publish(convert.turn_to_msg(turn, id=sentence.id, stamp=stamp))
            self.count("utterances")

    def _on_instruction(self, instruction: Any) -> None:
        self._outbox.confidences[instruction.id] = instruction.confidence

    def _on_requests(self, message: Any) -> None:
        instruction = Instruction(
            message.instruction_id,
            tuple(map(_action_request, message.requests)),
            messages.seconds(message.stamp),
            message.conversation,
            message.turn_id,
        )
        self._outbox.add(instruction, time.monotonic(), messages.seconds(self.now()))

    def _on_cancel(self, cancel: Any) -> None:
        stamp, now = messages.seconds(cancel.stamp), time.monotonic()
        self._send_intent(
            self._outbox.cancel(
                cancel.instruction_id, cancel.conversation, stamp, cancel.reason, now
            )
        )

    def _send_intent(self, intent: Intent) -> None:
        if not self.active:
            self.drop("the node is not active")
            return
        self._intents.publish(
            self._actions.Intent(
                intent=str(intent.name),
                data=json.dumps(intent.data),
                source=intent.source,
                modality=self._actions.Intent.MODALITY_SPEECH,
                priority=intent.priority,
                confidence=intent.confidence,
            )
        )
        self.count("intents")


def _action_request(message: Any) -> ActionRequest:
    values = {field.name: getattr(message, field.name) for field in fields(ActionRequest)}
    plain: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in values.items()}
    return ActionRequest(**plain)


def main() -> None:
    """Runs the hri node."""
    run_node(HriNode)


if __name__ == "__main__":
    main()
