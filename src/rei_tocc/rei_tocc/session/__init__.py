"""Decides what comes of a turn, given the conversation so far.

A turn passes through the modules in this order:

1. `history` cleans, stores and parses it. `ellipsis` helps with turns that are a bare phrase.
2. `session` chooses how to treat it, and asks `prior_turns` and `open_requests` what earlier turns
   have left open. `interruptions` handles stops and calls for help, and `answers` handles replies
   to the session's own questions. `addressee` judges whether a request is meant for the robot, and
   `hints` finds the request behind a complaint.
3. `segmentation` and `grammar` repair the frames, and `clauses` grounds them. The result is an
   `order.Order`.
4. If the turn builds on an earlier order, as "no, on the shelf" does, `follow_ups` merges the two
   with the operations in `edits` and `amounts`. `adjustments` does so for "a bit louder".
5. `decide` finishes the order. `goal` finds its household task, `instance_binding` and `returns`
   pick object ids, `wording` writes the instruction, `rei_tocc.check` checks it, and `requests` and
   `actions` give it in structured form. `feasibility` judges whether a robot could act on that.
6. If the order is in doubt, `questions` words a question, unless `disambiguation` can settle the
   doubt first. `spoken_questions` rewords it for a robot's voice.

The result is an `outcome.Outcome`, and `reasons` has the explanations that other modules look for
in it. In bench runs, `closed_world` and `task_words` search for the likeliest household task in
place of step 4.
"""
