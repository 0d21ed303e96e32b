# A model-written example of a seed file. ALFRED has none of the things that are moved here.
name: care flat
rooms:
  flat:
    - dining table
    - sink
    - faucet
    - microwave
    - bedside trolley
    - {type: cabinet, name: wall cabinet}
    - {type: pill organiser, in: wall cabinet, descriptions: [medicine container, weekly dispenser]}
    - {type: hearing aid, in: dining table, descriptions: [listening device, earpiece]}
    - {type: feeding beaker, in: dining table, descriptions: [drinking vessel]}
    - {type: wheat pillow, in: bedside trolley, descriptions: [comforter]}
tasks:
  - {type: place, target: pill organiser, destination: dining table}
  - {type: clean, target: feeding beaker, destination: bedside trolley}
  - type: place
    target: hearing aid
    destination: bedside trolley
    instruction: Leave my hearing aid on the bedside trolley.
