"""The links of a paper's displays, as terms, each with what the paper says where it stands."""
