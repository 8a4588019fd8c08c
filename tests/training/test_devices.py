"""Every trainer on a pretend second device, which fails as a GPU would where a tensor is left on the CPU."""

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.weak import WeakIdKeyDictionary

from rl_compress.errors import RlcError
from rl_compress.training import device

from support import rlc, settings, toy_judgements, write_rows

OTHER = torch.device("cpu", 1)
_TAKE_EITHER = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "__getitem__", "__setitem__", "expand_as"}


class SecondDevice(TorchFunctionMode):
    """torch forgets the index of a CPU device, so this remembers which storages are on `cpu:1`."""

    def __init__(self):
        super().__init__()
        self._storages = WeakIdKeyDictionary()

    def _is_there(self, tensor):
        return tensor.untyped_storage() in self._storages

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, getattr(function, "__name__", "")
        leaves = tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
        is_there = any(map(self._is_there, tensors))
        if name == "__get__" and function.__self__.__name__ == "device":
            return OTHER if is_there else device.CPU
        named = _devices(leaves)
        if name == "cpu":
            named = [device.CPU]
        if name == "numpy" and is_there:
            raise RuntimeError("numpy() of a tensor on the other device")
        here = [each for each in tensors if each.dim() and not self._is_there(each)]
        if is_there and here and not named and name not in _TAKE_EITHER:
            raise RuntimeError(f"{name} mixes two devices")
        if name in _TAKE_EITHER:
            if name == "__getitem__" and is_there and not self._is_there(args[0]):
                raise RuntimeError("indices on the other device, for a tensor on the CPU")
            is_there = self._is_there(args[0])
        result = function(*args, **kwargs)
        if named:
            moves = tensors and (named[0] == OTHER) != is_there
            result, is_there = tree_map(_copied, result) if moves else result, named[0] == OTHER
        for each in tree_leaves(result) if is_there else ():
            if isinstance(each, torch.Tensor):
                self._storages[each.untyped_storage()] = True
        return result


def _devices(leaves):
    return [
        torch.device(leaf) for leaf in leaves if isinstance(leaf, torch.device) or (type(leaf) is str and leaf == "cpu")
    ]


def _copied(value):
    return value.clone() if isinstance(value, torch.Tensor) else value


def test_the_pretend_device_catches_a_stray_tensor():
    with SecondDevice():
        there = torch.nn.Linear(2, 2).to(OTHER)
        assert there(torch.ones(2, device=OTHER)).device == OTHER
        assert there.weight.detach().cpu().numpy().shape == (2, 2)
        with pytest.raises(RuntimeError, match="mixes two devices"):
            there(torch.ones(2))


@pytest.mark.parametrize(
    "command",
    [
        "pretrain-slm",
        "train-judge --set network.encoder=''",
        "train-supervised --policy birnn",
        "train-supervised --policy lstm-par-pres",
        "train-supervised --policy seq2seq",
        "train-supervised --policy slahan",
        "train-supervised --policy bert-bi --set network.encoder={encoder}",
        "train-supervised --policy bert-chain --set network.encoder={encoder} --set network.encoder_layers=[1]",
        "train-supervised --policy birnn-chain --set labels=teacher --set teacher={styled}",
        "train-supervised --policy parsing-chain",
        "train-policy --init bundled --slm {slm}",
        "train-policy --init {styled} --slm {slm} --reward slm+judge --reward-model {judge} --algorithm grpo",
        "train-policy --init random --policy birnn --slm {slm} --reward slm+syntax+structure+meaning+f1",
    ],
)
def test_no_trainer_mixes_devices(command, toy, toy_slm, toy_judge, styled_policy, encoder, monkeypatch):
    arguments = command.format(slm=toy_slm, judge=toy_judge, styled=styled_policy, encoder=encoder).split()
    data = write_rows("judged.jsonl", toy_judgements(10)) if arguments[0] == "train-judge" else toy
    monkeypatch.setattr(device, "choose_device", lambda _: OTHER)
    with SecondDevice():
        rlc(*arguments, "--data", data, *settings(max_steps=2, batch_size=4, dev_sentences=4))


def test_more_processes_than_gpus_are_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    with pytest.raises(RlcError, match="2 processes cannot share 1 GPU"):
        device.Processes("cuda")
