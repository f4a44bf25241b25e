import pytest

from rag.models.deberta import streamline


@pytest.mark.parametrize("length", [5, 40])
def test_streamlining_leaves_the_results_unchanged(length):
    import torch
    from transformers import DebertaV2Config, DebertaV2Model

    torch.manual_seed(0)
    sizes = {"vocab_size": 50, "hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = DebertaV2Config(
        **sizes,
        num_hidden_layers=2,
        initializer_range=0.5,
        relative_attention=True,
        position_buckets=8,
        max_position_embeddings=32,
        position_biased_input=False,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
    )
    # The published weights are 16-bit too.
    model = DebertaV2Model(config).half().float().eval()
    ids = torch.randint(50, (1, length))
    with torch.no_grad():
        expected = model(ids).last_hidden_state
        assert streamline(model)
        assert torch.allclose(model(ids).last_hidden_state, expected, atol=1e-4)
    assert not streamline(torch.nn.Linear(2, 2))
