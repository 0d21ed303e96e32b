# The assistant's parameters, at their defaults. Copy this file, and give it as params_file.
# /**/ makes a block hold in any namespace. objects, hazards and ask_below can also be set while
# the assistant runs; the others are read once, at start.

/**/memory:
  ros__parameters:
    autostart: true        # Configure and activate at start. False leaves that to a lifecycle manager.
    discovery_seconds: 0.5 # Listen so long at start for an assistant on another machine; 4 to be sure.
    max_turns: 30          # Earlier turns kept of a conversation, up to 98.
    max_age: 600.0         # Seconds for which a turn is kept; 0 for ever.
    max_conversations: 16
    echo_seconds: 10.0     # For so long, hearing what the robot has just said starts nothing.
    pointing_seconds: 3.0  # A ray on the pointing topic goes with a turn that comes within so long.
    log_speech: false      # Put what is said in the log.
    # concurrency: 1       # For bench runs. A live assistant refuses any other value.

/**/tocc:
  ros__parameters:
    autostart: true
    discovery_seconds: 0.5
    method: grounded       # Or tocc, the paper's rewrite by a language model, or a plug-in.
    objects: ""            # Such as [mug, sink, pill organiser]. A scene takes their place.
    ask_below: 0.7         # Ask when less confident than this.
    actions: ""            # The actions that the robot has, such as [bring, put, water]. "" for all.
    vocabulary: ""         # A YAML file of the household's own names for things and own hazards.
    second_opinion: ""     # A model to ask about doubtful phrases. Behind a URL, speech leaves the robot.
    second_opinion_name: ""      # Which of that server's models, if it has several.
    second_opinion_seconds: 5.0  # After so long, the person is asked.
    max_turn_age: 10.0     # Seconds. An older turn starts nothing and gets a reply; 0 for no limit.
    resume_seconds: 120.0  # For so long after "wait", "carry on" gives the same request anew.
    question_seconds: 30.0 # After so long, an answer starts nothing.
    max_backlog: 8         # Turns that may wait. Older ones are dropped.
    scene_timeout: 10.0    # Seconds to wait for the scene revision that an utterance names.
    encoder: sentence-transformers/all-MiniLM-L6-v2  # The shipped model; or a folder from `make train`.
    # hazards: [knife, pill, bleach]  # Takes the place of the built-in list. "" confirms nothing.
    # model_timeout: 600.0            # With tocc: seconds to wait for the model.

/**/model:                 # Only with tocc.
  ros__parameters:
    model: HuggingFaceTB/SmolLM2-360M-Instruct  # Or a folder, or a server's URL.
    device: auto
    model_name: ""         # Which of a server's models.
    request_timeout: 120.0
