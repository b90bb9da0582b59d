collect_ignore = ["textbook.claims"]  # test_textbook.py checks these, with the prover and the search apart
