# Check it:     topictrail study check FILE
# Rehearse it:  topictrail study rehearse FILE
# Run it:       topictrail serve --study FILE

name: negative-feedback
title: Exploring world cinema

consent: |
  You will explore a map of films and the people who made them, and answer a few questions.
  It takes about **15 minutes**.

  - We record what you click, dismiss and point at, when you do so, and your answers.
  - We keep your recruitment id, apart from the rest, in order to pay you. We do not record your IP address.
  - You can withdraw at any time, by the link on every page. That deletes your data.

  *Replace this with the text that your ethics board approved, and say whom to contact.*

instructions: |
  A film or a person stands in the middle. Around it, and in the list beside it, are suggestions.

  - **Click** a suggestion that interests you.
  - **Dismiss** one that does not, with its cross.
  - **Move on** by making a suggestion the core, with its target.

graph: starter    # or a file, or wikidata, dbpedia or an endpoint's URL with `topictrail study snapshot`
design: between   # or within, or interleaving

conditions:
  - name: with negatives
    ranker: nfmn    # or, for one that you have trained, model: DIRECTORY
    k: 8
    negative_feedback: on
    reasons: off
    views: [topic, chain]   # also: session, neighbours, connect, interests, filters, search
  - name: without negatives
    ranker: nfmn
    k: 8
    negative_feedback: off
    reasons: off
    views: [topic, chain]

practice:
  name: practice
  start: Spirited Away
  prompt: Click a suggestion, dismiss another, and make a third the core.
  steps: 5

tasks:
  - name: film night
    start: dbr:Forrest_Gump   # a name will do where only one entity has it
    prompt: Find three films that you would like to watch, and click them.
    seconds: 240
  - name: director
    start: Chungking Express
    prompt: Find out who directed this film, and explore their other work.
    steps: 15
    answer:
      name: director
      kind: choice
      text: Who directed Chungking Express?
      options: [Ann Hui, John Woo, Wong Kar-wai, I do not know]
      expect: Wong Kar-wai

questionnaires:
  - when: screening   # or before, after_task, after_condition, end
    title: Before you begin
    questions:
      - {name: adult, kind: choice, text: "Are you 18 or older?", options: [Yes, No], expect: Yes}
  - when: after_condition
    title: The suggestions
    questions:
      - {name: suited, text: The suggestions suited my interests., scale: relevance}
      - {name: repeated, text: I kept getting suggestions that I did not want., scale: relevance, reversed: yes}
      - {name: attention, text: "To show that you are reading, choose 2 here.", expect: 2}
      - {name: learned, text: The list got better as I went on., scale: relevance}
  - {use: sus, when: after_condition}
  - {use: tlx, when: after_condition}
  - when: end
    title: Last of all
    questions:
      - {name: comments, kind: text, text: "Is there anything that you would like to tell us?", required: no}

failed_checks_allowed: 1
outcomes: [clicks, dismissals, relevance]   # the measures to test; choose them before you look

quota: 172           # finishers
expire_minutes: 30   # without an action, after which a slot is free again
smallest_window: {width: 1000, height: 560}

recruitment:
  id: PROLIFIC_PID
  required: no   # yes turns away a link that has no id

exits:   # also: withdrawn, full
  finished:
    code: TRAIL42
    # link: https://app.prolific.com/submissions/complete?cc=TRAIL42
  screened_out:
    code: SCREENED7
  declined:
    text: Nothing about you has been stored. Please return your submission.
