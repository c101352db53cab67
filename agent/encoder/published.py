"""The model as IBM publishes it, under Apache-2.0. The classifier's weights and stored vectors fit no other."""

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"

CONFIG, PIECES, WEIGHTS = FILES = ("config.json", "sentencepiece.bpe.model", "model.safetensors")
SHA256 = {
    PIECES: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    WEIGHTS: "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
}
WEIGHTS_BYTES = 214_000_232

# A vector is this many 32-bit floats.
SIZE = 384
VECTOR_BYTES = 4 * SIZE
