"""Loading a checkpoint that answers questions, and importing one from Hugging Face."""

from fairseq_wlm.conversion.imported_heads import ImportedHead, register_imported_head
from fairseq_wlm.extensions.questions.answerer import QuestionAnswerer
from fairseq_wlm.extensions.questions.labels import AnswerLabels, AnswerSettings
from fairseq_wlm.inference.checkpoints import register_checkpoint_loader, restore_model
from fairseq_wlm.tasks.checkpoint import Checkpoint


@register_checkpoint_loader
def load_answerer(checkpoint: Checkpoint, device: str) -> QuestionAnswerer | None:
    if not isinstance(checkpoint.task_state.labels, AnswerLabels):
        return None
    model, task = restore_model(checkpoint, device)
    return QuestionAnswerer(model, task.vocabulary)


register_imported_head(
    ImportedHead(
        task="question answering",
        their_module="qa_outputs",
        our_module="slot_head.output",
        labels=AnswerLabels.of(AnswerSettings()),
    )
)
