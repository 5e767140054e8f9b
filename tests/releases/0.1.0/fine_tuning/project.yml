title: "fine_tuning"
description: >-
  `spacy project run train` converts the annotations, trains and scores a pipeline, and
  `spacy project run package` makes its wheel. The settings are in configs/.

vars:
  # A GPU's number, or -1 for the CPU.
  gpu: -1
  name: "fine_tuning"
  version: "0.1.0"
  # The pipeline that `evaluate` and `package` take.
  model: training/pipeline
  # For `distill`: a file or folder of plain text, and the pipeline that labels it.
  text: text
  teacher: training/pipeline

workflows:
  train:
    - convert
    - train-mentions
    - hold-out
    - train-appositions
    - assemble
    - evaluate
  distill:
    - label-text
    - train-student

commands:
  - name: convert
    help: Convert the annotations to train, dev and test files
    script:
      - "python -m spacy_nested convert ../annotations/train.jsonl corpus/train.spacy --lang=en --encoding=utf-8"
      - "python -m spacy_nested convert ../annotations/dev.jsonl corpus/dev.spacy --lang=en --encoding=utf-8"
      - "python -m spacy_nested convert ../annotations/dev.jsonl corpus/test.spacy --lang=en --encoding=utf-8"
    deps:
      - "../annotations/train.jsonl"
      - "../annotations/dev.jsonl"
    outputs: [corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy]

  - name: train-mentions
    help: Train nested_mentions
    script:
      - >-
        python -m spacy train configs/mentions.cfg --output training/mentions --gpu-id ${vars.gpu}
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
    deps: [configs/mentions.cfg, corpus/train.spacy, corpus/dev.spacy]
    outputs: [training/mentions/model-last]

  - name: hold-out
    help: Predict parses and mentions with models that did not train on the documents
    script:
      - >-
        python -m spacy_nested.training.held_out corpus/train.spacy training/predicted/train.spacy
        spacy_nested configs/mentions.cfg --gpu-id ${vars.gpu}
        --folds 2 --set training.max_steps=150
      - >-
        python -m spacy_nested.training.held_out corpus/dev.spacy training/predicted/dev.spacy
        spacy_nested training/mentions/model-last --gpu-id ${vars.gpu}
    deps:
      - corpus/train.spacy
      - corpus/dev.spacy
      - training/mentions/model-last
    outputs: [training/predicted]

  - name: train-appositions
    help: Train appositions on those predictions
    script:
      - >-
        python -m spacy train configs/appositions.cfg --output training/appositions
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
        --paths.train_predicted training/predicted/train.spacy
        --paths.dev_predicted training/predicted/dev.spacy
    deps: [configs/appositions.cfg, corpus/train.spacy, corpus/dev.spacy, training/predicted]
    outputs: [training/appositions/model-last]

  - name: assemble
    help: Save the components as one pipeline
    script:
      - >-
        python -m spacy assemble configs/pipeline.cfg training/pipeline
        --paths.mentions training/mentions/model-last
        --paths.appositions training/appositions/model-last
    deps:
      - configs/pipeline.cfg
      - training/mentions/model-last
      - training/appositions/model-last
    outputs: [training/pipeline]

  - name: evaluate
    help: Score the pipeline on the test split, and draw its errors
    script:
      - >-
        python -m spacy_nested evaluate corpus/test.spacy --model '${vars.model}'
        --output metrics/test.json --errors metrics/errors.html
    deps: [corpus/test.spacy, "${vars.model}"]
    outputs: [metrics/test.json, metrics/errors.html]
    no_skip: true

  - name: package
    help: Put the pipeline's wheel and spacy-nested's into packages/
    script:
      - >-
        python -m spacy_nested.cli.steps package '${vars.model}' packages
        --name '${vars.name}' --version '${vars.version}'
    deps: ["${vars.model}"]
    outputs: [packages]

  - name: label-text
    help: Have the teacher label plain text
    script:
      - >-
        python -m spacy_nested.training.distill '${vars.teacher}' '${vars.text}' training/silver/train.spacy
        --held-out training/silver/held_out.spacy --student configs --gpu-id ${vars.gpu}
    deps: ["${vars.text}"]
    outputs: [training/silver]
    # A teacher may be a package's name, whose changes cannot be seen.
    no_skip: true

  - name: train-student
    help: Train a small, fast pipeline on the annotations and on the teacher's labels
    script:
      - >-
        python -m spacy train configs/mentions_distill.cfg --output training/distilled/mentions --gpu-id ${vars.gpu}
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy --paths.silver training/silver/train.spacy
      - >-
        python -m spacy_nested.training.held_out training/silver/held_out.spacy training/distilled/predicted/silver.spacy
        spacy_nested training/distilled/mentions/model-last --gpu-id ${vars.gpu}
      - >-
        python -m spacy_nested.training.held_out corpus/dev.spacy training/distilled/predicted/dev.spacy
        spacy_nested training/distilled/mentions/model-last --gpu-id ${vars.gpu}
      - >-
        python -m spacy train configs/appositions_distill.cfg --output training/distilled/appositions
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy --paths.silver training/silver/held_out.spacy
        --paths.train_predicted training/predicted/train.spacy
        --paths.silver_predicted training/distilled/predicted/silver.spacy
        --paths.dev_predicted training/distilled/predicted/dev.spacy
      - >-
        python -m spacy assemble configs/pipeline.cfg training/distilled/pipeline
        --paths.mentions training/distilled/mentions/model-last
        --paths.appositions training/distilled/appositions/model-last
    deps: [configs, corpus/train.spacy, training/silver, training/predicted]
    outputs: [training/distilled/pipeline]
