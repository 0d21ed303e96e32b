"""Lists the nodes of a run. `rei eval` and the launch file both start exactly these."""

from dataclasses import asdict

from rei_bench.run.options import EvalOptions
from rei_core import MAX_TURNS
from rei_core.runtime import (
    Graph,
    NodeSpec,
    NodeValue,
    Role,
    localhost_environment,
    simulation_namespace,
)
from rei_lm import server_url

BENCH = "bench"
SECOND_OPINION = "second_opinion"
_SECOND_SERVICES = {name: f"{SECOND_OPINION}/{name}" for name in ("generate", "choose")}


def graph_for(options: EvalOptions) -> Graph:
    """Returns the nodes and parameters that these options need, without starting anything."""
    options = options.with_out()

    def given(*names: str, **more: NodeValue) -> dict[str, NodeValue]:
        return {name: getattr(options, name) for name in names} | more

    def calls_at_once(model: str) -> int:
        """Returns 1 for a local model, which serves one episode at a time."""
        return options.concurrency if server_url(model) else 1

    deadline, at_once = options.timeout, options.concurrency
    planner = given(
        *("planner", "affordances", "max_calls", "max_tokens", "max_seconds", "concurrency"),
        protocol=options.protocol,
        method="oracle" if options.is_oracle else options.method,
        skill_timeout=deadline,
        model_timeout=deadline,
    )
    memory = given(
        "concurrency",
        live=False,
        max_turns=MAX_TURNS - 1,
        max_age=0.0,
        max_conversations=16 * at_once,
    )
    sim = given("sim", "thor_build", "thor_timeout", "concurrency")
    peers = [
        NodeSpec("memory", "rei_tocc", "rei_tocc.ros.memory_node", memory),
        NodeSpec("planner", "rei_planner", "rei_planner.ros.node", planner),
        NodeSpec("sim", "rei_sim", "rei_sim.ros.node", sim),
    ]
    if options.uses_resolver:
        resolver = given(
            *("method", "concurrency", "second_opinion", "ask_below"),
            live=False,
            max_backlog=8 * at_once,
            guess_after=int(options.ask),
            scene_timeout=deadline,
            model_timeout=deadline,
        )
        services = _SECOND_SERVICES if options.has_second_model else {}
        peers.append(NodeSpec("tocc", "rei_tocc", "rei_tocc.ros.tocc_node", resolver, services))
    if options.has_second_model:
        second = given(
            *("device", "request_timeout", "cache"),
            concurrency=calls_at_once(options.second_opinion),
            model=options.second_opinion,
            model_name=options.second_opinion_name,
        )
        names = {"__node": SECOND_OPINION, **_SECOND_SERVICES}
        peers.append(NodeSpec(SECOND_OPINION, "rei_lm", "rei_lm.ros.node", second, names))
    if options.uses_model:
        model = given("model", "model_name", "device", "request_timeout", "cache")
        model |= asdict(options.decoding) | {"concurrency": calls_at_once(options.model)}
        peers.append(NodeSpec("model", "rei_lm", "rei_lm.ros.node", model))
    bench = asdict(options) | {"peers": ",".join(peer.name for peer in peers)}
    # An evaluation must not be able to move a real robot.
    wide = {"ROS_AUTOMATIC_DISCOVERY_RANGE": options.discovery.upper()}
    return Graph(
        simulation_namespace(options.namespace, "run"),
        localhost_environment() if options.discovery == "localhost" else wide,
        (*peers, NodeSpec(BENCH, "rei_bench", "rei_bench.ros.node", bench)),
        leader=BENCH,
        quiet=True,
        role=Role.BENCH,
        guarded=options.namespace,
    )
