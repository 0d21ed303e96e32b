; The household skills. The first parameter of each action is the thing that its skill names.
;
; The robot is tidy: it closes what it opened and stops what it ran before it walks on. A skill
; names a type, so a plan cannot count on finding the same cabinet open later.
(define (domain household)
  (:requirements :adl :derived-predicates)

  (:predicates
    ; What a thing is.
    (pickupable ?x) (receptacle ?x) (openable ?x) (toggleable ?x) (sliceable ?x)
    (microwave ?x) (fridge ?x) (sink ?x) (faucet ?x)
    ; The state that it is in.
    (in ?x ?place) (closed ?x) (on ?x) (heated ?x) (cooled ?x) (cleaned ?x) (sliced ?x)
    ; The robot's state.
    (holding ?x) (hand-empty) (near ?x) (place ?x) (left-open ?x) (left-running ?x)
    ; Derived.
    (within ?x ?place) (enclosed ?x) (visible ?x) (tidy))

  (:derived (within ?x ?place)
    (or (in ?x ?place) (exists (?y) (and (in ?x ?y) (within ?y ?place)))))
  (:derived (enclosed ?x) (exists (?place) (and (within ?x ?place) (closed ?place))))
  (:derived (visible ?x) (and (near ?x) (not (enclosed ?x))))
  (:derived (tidy) (forall (?x) (and (not (left-open ?x)) (not (left-running ?x)))))

  (:action find
    :parameters (?x)
    :precondition (and (tidy) (not (holding ?x)))
    :effect (and
      (forall (?y) (and (not (near ?y)) (not (place ?y))))
      (near ?x) (place ?x)
      (forall (?y) (when (within ?x ?y) (near ?y)))))

  (:action pick-up
    :parameters (?x)
    :precondition (and (pickupable ?x) (hand-empty) (visible ?x))
    :effect (and
      (holding ?x) (not (hand-empty))
      (forall (?y) (and (not (in ?x ?y)) (not (place ?y))))))

  (:action put-down
    :parameters (?x ?place)
    :precondition (and
      (holding ?x) (place ?place) (receptacle ?place) (not (= ?x ?place))
      (not (closed ?place)) (not (enclosed ?place)) (not (within ?place ?x)))
    :effect (and (in ?x ?place) (near ?x) (hand-empty) (not (holding ?x))))

  (:action open
    :parameters (?x)
    :precondition (and (openable ?x) (closed ?x) (visible ?x) (not (and (microwave ?x) (on ?x))))
    :effect (and (not (closed ?x)) (left-open ?x)))

  (:action close
    :parameters (?x)
    :precondition (and (openable ?x) (not (closed ?x)) (visible ?x))
    :effect (and
      (closed ?x) (not (left-open ?x))
      (forall (?y) (not (place ?y)))
      (forall (?y) (when (and (fridge ?x) (within ?y ?x)) (cooled ?y)))))

  (:action turn-on
    :parameters (?x)
    :precondition (and
      (toggleable ?x) (not (on ?x)) (visible ?x) (imply (microwave ?x) (closed ?x)))
    :effect (and
      (on ?x)
      (when (or (microwave ?x) (faucet ?x)) (left-running ?x))
      (forall (?y) (not (place ?y)))
      (forall (?y) (when (and (microwave ?x) (within ?y ?x)) (heated ?y)))
      (forall (?y ?s) (when (and (faucet ?x) (sink ?s) (within ?y ?s)) (cleaned ?y)))))

  (:action turn-off
    :parameters (?x)
    :precondition (and (toggleable ?x) (on ?x) (visible ?x))
    :effect (and (not (on ?x)) (not (left-running ?x)) (forall (?y) (not (place ?y)))))

  (:action slice
    :parameters (?x)
    :precondition (and (sliceable ?x) (not (sliced ?x)) (not (holding ?x)) (visible ?x))
    :effect (and
      (sliced ?x) (not (heated ?x)) (not (cooled ?x)) (not (cleaned ?x))
      (forall (?y) (not (place ?y))))))
