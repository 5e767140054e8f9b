title: spacy-nested
description: >-
  Trains nested_mentions and appositions. Variables follow the folder, as in
  `spacy project run train . --vars.corpus gum`. docs/training.md has the details.

vars:
  # sample, gum, gum-open, genia, litbank, ace2004, ace2005 or ontonotes.
  corpus: sample
  # The folder that `spacy project assets` fills, or a local copy of it.
  corpora: corpora
  # For ACE and OntoNotes: your copy, and a folder with train.txt, dev.txt and test.txt.
  folder: ""
  lists: ""
  lang: en
  # A transformer's name on Hugging Face, or its folder. Empty for the small LSTM.
  encoder: ""
  # A GPU's number, or -1 for the CPU.
  gpu: -1
  # Training steps for each model. 0 chooses them by the size of the corpus.
  steps: 0
  # Which pipeline in training/CORPUS/ `evaluate` and `package` take.
  model: pipeline
  name: nested
  version: "0.1.0"
  author: ""
  license: ""
  # For `fine-tune`: fast, accurate, or a pipeline's name or folder.
  start: fast
  # For `distill`: a file or folder of plain text, and the pipeline that labels it.
  text: text
  teacher: training/${vars.corpus}/pipeline
  # For `bundle`, whose weights must not learn from GUM's non-commercial genres.
  open: corpus/gum-open
  open_splits: --paths.train ${vars.open}/train.spacy --paths.dev ${vars.open}/dev.spacy
  bundle: training/bundle

assets:
  - dest: ${vars.corpora}/gum/source.tar.gz
    url: https://codeload.github.com/amir-zeldes/gum/tar.gz/72ce5ac14978a324c2fd18d49484e65292cbe316
    description: GUM. Annotations CC BY 4.0, texts by genre
  - dest: ${vars.corpora}/litbank/source.tar.gz
    url: https://codeload.github.com/dbamman/litbank/tar.gz/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8
    description: LitBank, CC BY 4.0
  - dest: ${vars.corpora}/genia/GENIAcorpus3.02.tgz
    url: http://www.nactem.ac.uk/GENIA/current/GENIA-corpus/Term/GENIAcorpus3.02.tgz
    checksum: f9ae8da6393e72914835c77cbbcca173
    description: GENIA 3.02. Annotations CC BY 3.0
  - dest: ${vars.corpora}/wikipedia/test.tsv
    url: https://raw.githubusercontent.com/google-research-datasets/wiki-split/80f5bddf42d1a68201b7b107ee4b8d86d82e9fde/test.tsv
    checksum: 7ef534978f919069d0159afdf92626c0
    description: WikiSplit, CC BY-SA 4.0, as text for distillation
  - dest: ${vars.corpora}/wikipedia/tune.tsv
    url: https://raw.githubusercontent.com/google-research-datasets/wiki-split/80f5bddf42d1a68201b7b107ee4b8d86d82e9fde/tune.tsv
    checksum: 60768f175428ff746ddf474acf82f72c
  - dest: ${vars.corpora}/wikipedia/validation.tsv
    url: https://raw.githubusercontent.com/google-research-datasets/wiki-split/80f5bddf42d1a68201b7b107ee4b8d86d82e9fde/validation.tsv
    checksum: a43d3047bd937aff2b878ebfabeb796e
  - dest: ${vars.corpora}/nltk_data/corpora/wordnet.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip
    checksum: 36bb6e2afb8ebdb67615e6bad4fdfde7
    description: WordNet 3.0, under the WordNet licence

workflows:
  train: [convert, plan, run-plan, evaluate]
  fine-tune: [convert, plan-fine-tuning, run-plan, evaluate]
  distill: [convert, plan, label-text, train-student]
  bundle:
    - bundle-data
    - bundle-teachers
    - bundle-silver
    - bundle-student
    - bundle-mentions
    - bundle-parser
    - bundle-hold-out
    - bundle-classifier
    - bundle-appositions
    - bundle-pack

commands:
  - name: convert
    help: Convert the corpus to train, dev and test files
    script:
      - >-
        python -m spacy_nested.cli.steps convert ${vars.corpus} corpus/${vars.corpus}
        --corpora "${vars.corpora}" --folder "${vars.folder}" --lists "${vars.lists}"
        --lang ${vars.lang}
    # Its inputs differ by corpus. Equal inputs give equal files, so later steps can still skip.
    no_skip: true

  # A project has no conditions, so the steps that depend on the data are a project of their own,
  # the one that `spacy-nested init` writes. The commands after these two only run its steps.
  - name: plan
    help: Write the configs and steps for the components that the corpus can train
    script:
      - >-
        python -m spacy_nested.cli.steps plan corpus/${vars.corpus} training/${vars.corpus}
        --lang ${vars.lang} --steps ${vars.steps} --encoder "${vars.encoder}"
    deps: ["corpus/${vars.corpus}/train.spacy", configs]
    outputs: ["training/${vars.corpus}/project.yml", "training/${vars.corpus}/configs"]

  - name: plan-fine-tuning
    help: The same, starting from a trained pipeline
    script:
      - >-
        python -m spacy_nested.cli.steps plan corpus/${vars.corpus} training/${vars.corpus}
        --lang ${vars.lang} --steps ${vars.steps} --encoder "${vars.encoder}"
        --fine-tune --model "${vars.start}"
    deps: ["corpus/${vars.corpus}/train.spacy", configs]
    outputs: ["training/${vars.corpus}/project.yml", "training/${vars.corpus}/configs"]

  - name: run-plan
    help: Train the components and join them in training/CORPUS/pipeline
    script:
      - python -m spacy_nested.cli.steps run train training/${vars.corpus} gpu=${vars.gpu}
    deps: ["training/${vars.corpus}/project.yml"]
    # The plan skips its own steps.
    no_skip: true

  - name: evaluate
    help: Score the pipeline on the test split, and list its errors
    script:
      - >-
        python -m spacy_nested.cli.steps run evaluate training/${vars.corpus}
        "model=${vars.model}" metrics=metrics/${vars.corpus}
    deps: ["training/${vars.corpus}/project.yml"]
    no_skip: true

  - name: package
    help: Put the pipeline's wheel and spacy-nested's into packages/
    script:
      - >-
        python -m spacy_nested.cli.steps run package training/${vars.corpus} packages=packages
        "model=${vars.model}" "name=${vars.name}" "version=${vars.version}"
        "author=${vars.author}" "license=${vars.license}"
    deps: ["training/${vars.corpus}/project.yml"]
    no_skip: true

  - name: label-text
    help: Have the teacher label plain text
    script:
      - >-
        python -m spacy_nested.cli.steps run label-text training/${vars.corpus} gpu=${vars.gpu}
        "teacher=${vars.teacher}" "text=${vars.text}"
    deps: ["training/${vars.corpus}/project.yml"]
    no_skip: true

  - name: train-student
    help: Train a small pipeline on the corpus and the teacher's labels
    script:
      - python -m spacy_nested.cli.steps run train-student training/${vars.corpus} gpu=${vars.gpu}
    deps: ["training/${vars.corpus}/project.yml"]
    no_skip: true

  - name: gazetteers
    help: Build the word lists of appositions from WordNet. Needs the `gazetteers` extra
    script:
      - >-
        python -m spacy_nested.training.gazetteers "${vars.corpora}/nltk_data"
        spacy_nested/english/wordnet
    no_skip: true

  - name: bundle-data
    help: Convert GUM and our news sentences, and gather text for the teacher to label
    script:
      - python -m spacy_nested.cli.steps convert gum-open ${vars.open} --corpora '${vars.corpora}'
      - python -m spacy_nested.cli.steps convert gum corpus/gum --corpora '${vars.corpora}'
      - python -m spacy_nested.cli.steps convert litbank corpus/litbank --corpora '${vars.corpora}'
      - >-
        python -m spacy_nested.training.open_text '${vars.corpora}/wikipedia'
        corpus/litbank/train.spacy '${vars.corpora}/nltk_data/corpora/wordnet.zip'
        ${vars.bundle}/text.jsonl
      - python -m spacy_nested convert ${vars.open}/train.spacy ${vars.bundle}/gold/gum.spacy
      - python -m spacy_nested convert assets/news_appositions.jsonl ${vars.bundle}/gold/news.spacy
    deps: [assets/news_appositions.jsonl]
    outputs: ["${vars.open}", "${vars.bundle}/text.jsonl", "${vars.bundle}/gold"]

  - name: bundle-teachers
    help: Train mentions, and a tagger and parser, on transformers. Needs the `transformers` extra
    script:
      - >-
        python -m spacy train configs/mentions_transformer.cfg --output ${vars.bundle}/teacher
        ${vars.open_splits} --gpu-id ${vars.gpu}
      - >-
        python -m spacy train configs/parser_transformer.cfg --output ${vars.bundle}/parser-teacher
        ${vars.open_splits} --gpu-id ${vars.gpu}
    deps: [configs/mentions_transformer.cfg, configs/parser_transformer.cfg, "${vars.open}"]
    outputs: ["${vars.bundle}/teacher/model-last", "${vars.bundle}/parser-teacher/model-last"]

  - name: bundle-silver
    help: Have the teachers label the text
    script:
      - >-
        python -m spacy_nested.training.distill ${vars.bundle}/teacher/model-last
        ${vars.bundle}/text.jsonl ${vars.bundle}/silver.spacy --gpu-id ${vars.gpu}
      - >-
        python -m spacy_nested.training.distill ${vars.bundle}/parser-teacher/model-last
        ${vars.bundle}/silver.spacy ${vars.bundle}/silver.spacy --add --gpu-id ${vars.gpu}
    deps:
      - ${vars.bundle}/teacher/model-last
      - ${vars.bundle}/parser-teacher/model-last
      - ${vars.bundle}/text.jsonl
    outputs: ["${vars.bundle}/silver.spacy"]

  # It sees no gold data yet, so its predictions for GUM are held out, as appositions needs.
  - name: bundle-student
    help: Train the small model on the teacher's labels alone
    script:
      - >-
        python -m spacy train configs/mentions_distill.cfg --output ${vars.bundle}/student
        ${vars.open_splits} --paths.silver ${vars.bundle}/silver.spacy
        --corpora.train.gold_copies 0 --gpu-id ${vars.gpu}
      - >-
        python -m spacy_nested.training.calibrate ${vars.bundle}/student/model-last
        corpus/gum/dev.spacy ${vars.bundle}/student/calibrated
    deps: [configs/mentions_distill.cfg, "${vars.bundle}/silver.spacy"]
    outputs: ["${vars.bundle}/student"]

  - name: bundle-mentions
    help: Fine-tune the small model on GUM
    script:
      - >-
        python -m spacy train configs/mentions_finetune.cfg --output ${vars.bundle}/mentions
        ${vars.open_splits} --gpu-id ${vars.gpu}
        --components.nested_mentions.source ${vars.bundle}/student/model-last
        --training.max_steps 250 --training.eval_frequency 250
      - >-
        python -m spacy_nested.training.calibrate ${vars.bundle}/mentions/model-last
        corpus/gum/dev.spacy ${vars.bundle}/mentions/calibrated
    deps: [configs/mentions_finetune.cfg, "${vars.bundle}/student"]
    outputs: ["${vars.bundle}/mentions"]

  - name: bundle-parser
    help: Train the small tagger and parser on GUM and on the teacher's parses
    script:
      - >-
        python -m spacy train configs/parser_distill.cfg --output ${vars.bundle}/parser
        ${vars.open_splits} --paths.silver ${vars.bundle}/silver.spacy --gpu-id ${vars.gpu}
    deps: [configs/parser_distill.cfg, "${vars.open}", "${vars.bundle}/silver.spacy"]
    outputs: ["${vars.bundle}/parser/model-last"]

  - name: bundle-hold-out
    help: Predict the gold data as each pipeline that appositions may follow would. Needs en_core_web_sm
    script:
      - >-
        python -m spacy_nested.training.held_out ${vars.bundle}/gold/gum.spacy
        ${vars.bundle}/predicted/gum.spacy configs/parser.cfg ${vars.bundle}/student/calibrated
        --folds 2 --set training.max_steps=1200 --gpu-id ${vars.gpu}
      - >-
        python -m spacy_nested.training.held_out ${vars.bundle}/gold/news.spacy
        ${vars.bundle}/predicted/news.spacy ${vars.bundle}/parser/model-last
        ${vars.bundle}/student/calibrated
      - >-
        python -m spacy_nested.training.held_out ${vars.bundle}/gold
        ${vars.bundle}/predicted/stock.spacy en_core_web_sm
      - >-
        python -m spacy_nested.training.held_out ${vars.bundle}/gold
        ${vars.bundle}/predicted/mixed.spacy en_core_web_sm ${vars.bundle}/student/calibrated
      - >-
        python -m spacy_nested.training.held_out ${vars.open}/dev.spacy ${vars.bundle}/dev.spacy
        ${vars.bundle}/parser/model-last ${vars.bundle}/mentions/calibrated
    deps:
      - ${vars.bundle}/gold
      - ${vars.bundle}/parser/model-last
      - ${vars.bundle}/mentions/calibrated
    outputs: ["${vars.bundle}/predicted", "${vars.bundle}/dev.spacy"]

  - name: bundle-classifier
    help: Train the teachers' apposition classifier on all those predictions
    script:
      - >-
        python -m spacy train configs/appositions.cfg --output ${vars.bundle}/classifier
        --paths.train ${vars.bundle}/gold --paths.train_predicted ${vars.bundle}/predicted
        --paths.dev ${vars.open}/dev.spacy --paths.dev_predicted ${vars.bundle}/dev.spacy
    deps: [configs/appositions.cfg, "${vars.bundle}/predicted"]
    outputs: ["${vars.bundle}/classifier/model-last"]

  - name: bundle-appositions
    help: Train the classifier again, adding the appositions that the teachers find in the text
    script:
      - >-
        python -m spacy_nested.training.distill ${vars.bundle}/classifier/model-last
        ${vars.bundle}/silver.spacy ${vars.bundle}/silver-appositions.spacy --add
      - >-
        python -m spacy_nested.training.held_out ${vars.bundle}/silver-appositions.spacy
        ${vars.bundle}/silver-predicted.spacy
        ${vars.bundle}/parser/model-last ${vars.bundle}/mentions/calibrated
      - >-
        python -m spacy train configs/appositions_distill.cfg --output ${vars.bundle}/appositions
        --paths.train ${vars.bundle}/gold --paths.train_predicted ${vars.bundle}/predicted
        --paths.silver ${vars.bundle}/silver-appositions.spacy
        --paths.silver_predicted ${vars.bundle}/silver-predicted.spacy
        --paths.dev ${vars.open}/dev.spacy --paths.dev_predicted ${vars.bundle}/dev.spacy
    deps: [configs/appositions_distill.cfg, "${vars.bundle}/classifier/model-last"]
    outputs: ["${vars.bundle}/appositions/model-last"]

  - name: bundle-pack
    help: Write the small components into the package at half precision, and join the teachers too
    script:
      - >-
        python -m spacy assemble configs/pipeline.cfg ${vars.bundle}/pipeline
        --paths.parser ${vars.bundle}/parser/model-last
        --paths.mentions ${vars.bundle}/mentions/calibrated
        --paths.appositions ${vars.bundle}/appositions/model-last
      - python -m spacy_nested.training.bundle ${vars.bundle}/pipeline spacy_nested/bundled/pipeline
      - >-
        python -m spacy assemble configs/pipeline.cfg ${vars.bundle}/transformers
        --paths.parser ${vars.bundle}/parser-teacher/model-last
        --paths.mentions ${vars.bundle}/teacher/model-last
        --paths.appositions ${vars.bundle}/appositions/model-last
    no_skip: true
