from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.grades.marks import MarkClash, may_replace, undo_mark
from lti_app.marking import browsing, groups, markers, screen, turns
from lti_app.marking.accepting import accept_the_rest
from lti_app.marking.decisions import Decision, clash_of
from lti_app.marking.progress import progress_of
from lti_app.models import Answer, Mark, Question, Quiz
from lti_app.web import context
from lti_app.web.access import allow, fetch, launch_blueprint
from lti_app.web.paging import requested_page

blueprint = launch_blueprint("marking")
blueprint.add_app_template_global(may_replace)


@blueprint.get("/quizzes/<row:quiz>/marking")
@allow(Permission.MARK)
def index(quiz: Quiz) -> str:
    session = context.session()
    return render_template(
        "marking/index.html",
        quiz=quiz,
        progress=progress_of(session, quiz),
        markers=markers.markers_of(session, quiz),
        sharing_ids=markers.sharing_ids(session, quiz),
        strictness=markers.strictness_of(session, quiz),
    )


@blueprint.post("/quizzes/<row:quiz>/marking/divide")
@allow(Permission.MARK)
def divide(quiz: Quiz) -> ResponseReturnValue:
    chosen = set(request.form.getlist("marker", type=int))
    markers.divide(context.session(), context.actor(), quiz, chosen)
    context.notify("The queue is divided." if chosen else "Everyone now shares one queue.")
    return redirect(url_for(".index", quiz=quiz), 303)


@blueprint.post("/quizzes/<row:quiz>/marking/accept")
@allow(Permission.MANAGE)
def accept(quiz: Quiz) -> ResponseReturnValue:
    count = accept_the_rest(context.session(), context.actor(), quiz)
    context.notify(f"The grader's mark stands on {counted(count, 'answer')} that it had doubted.")
    return redirect(url_for("results.overview", quiz=quiz), 303)


@blueprint.get("/quizzes/<row:quiz>/marking/next")
@allow(Permission.MARK)
def queue(quiz: Quiz) -> ResponseReturnValue:
    return redirect(screen.next_in_queue(quiz, None), 303)


@blueprint.get("/questions/<row:question>/marking")
@allow(Permission.MARK)
def question(question: Question) -> ResponseReturnValue:
    return redirect(screen.next_in_queue(question.quiz, question, turns.Scope.QUESTION), 303)


@blueprint.get("/questions/<row:question>/marking/done")
@allow(Permission.MARK)
def done(question: Question) -> str:
    session, actor, quiz = context.session(), context.actor(), question.quiz
    return screen.render(
        "done",
        question,
        has_next=turns.has_next(session, actor, quiz),
        skipped=turns.count_skipped(session, actor, quiz),
    )


@blueprint.post("/questions/<row:question>/marking/skipped")
@allow(Permission.MARK)
def skipped(question: Question) -> ResponseReturnValue:
    turns.return_to_skipped(context.session(), context.actor(), question.quiz)
    return redirect(screen.next_in_queue(question.quiz, None), 303)


@blueprint.get("/questions/<row:question>/marking/together")
@allow(Permission.MARK)
def together(question: Question) -> str:
    answer_ids = request.args.getlist("listed" if "all" in request.args else "with", type=int)
    shown = groups.selection(context.session(), question, answer_ids, context.actor().confined_to)
    return screen.render_answer(shown[0], shown=shown, is_selection=True)


@blueprint.get("/questions/<row:question>/marking/answers")
@allow(Permission.MARK)
def answers(question: Question) -> str:
    session, listing = context.session(), screen.listing(question)
    listed = requested_page(range(listing.count(session)))
    return screen.render(
        "answers",
        question,
        listing=listing,
        filters=browsing.FILTERS,
        listed=listed,
        answers=listing.answers(session, listed.rows),
    )


@blueprint.post("/questions/<row:question>/marking/preferences")
@allow(Permission.MARK)
def prefer(question: Question) -> ResponseReturnValue:
    markers.prefer(
        context.session(),
        context.actor(),
        hides_names=request.form.get("names") == "hidden",
        uses_shortcuts=request.form.get("shortcuts") != "off",
    )
    if answer_id := request.args.get("answer", type=int):
        return redirect(url_for(".answer", answer=fetch(Answer, answer_id), **screen.path()), 303)
    page = ".answers" if "show" in request.args else ".done"
    return redirect(url_for(page, question=question, **screen.path()), 303)


@blueprint.get("/answers/<row:answer>/marking")
@allow(Permission.MARK)
def answer(answer: Answer) -> str:
    # A mark is often undone for a slip of the finger, and its comment is still wanted.
    undone_id = request.args.get("undone", type=int)
    undone = fetch(Mark, undone_id) if undone_id else None
    return screen.render_answer(answer, unsaved_comment=undone.comment if undone else "")


@blueprint.post("/answers/<row:answer>/marking")
@allow(Permission.MARK)
def mark(answer: Answer) -> ResponseReturnValue:
    session, actor, form = context.session(), context.actor(), request.form
    shown = [fetch(Answer, each) for each in dict.fromkeys(form.getlist("shown", type=int))]
    if answer not in shown or any(each.question_id != answer.question_id for each in shown):
        raise Refusal("Those answers were not shown together. Open the answer again.")
    decision, is_selection = Decision(form, shown), "selection" in form
    try:
        _carry_out(answer, decision)
    except Refusal as refusal:
        session.rollback()
        clash = clash_of(decision, is_new=isinstance(refusal, MarkClash))
        page = screen.render_answer(
            answer, shown=shown, is_selection=is_selection, error=str(refusal), clash=clash
        )
        return page, refusal.status
    if is_selection:
        return redirect(url_for(".answers", question=answer.question, **screen.path()), 303)
    groups.pull_out(session, actor, decision.left_out)
    # The queue would never come back to a marked answer, so those pulled out are opened in turn.
    marked = [each.id for each in decision.left_out if each.mark]
    if to_open := [*marked, *request.args.getlist("then", type=int)]:
        first, *others = to_open
        return redirect(url_for(".answer", answer=first, then=others, **screen.path()), 303)
    if "skip" not in form:
        turns.wait_for_learning(session, answer.question)
    return redirect(screen.next_after(answer, {each.text_hash for each in decision.included}), 303)


def _carry_out(answer: Answer, decision: Decision) -> None:
    session, actor, form = context.session(), context.actor(), decision.form
    if "keep" in form:
        saved = {"", *(each.mark.comment for each in decision.shown if each.mark)}
        unsaved = f" Your comment was not added: “{decision.comment}”"
        context.notify(f"No mark was changed.{'' if decision.comment in saved else unsaved}")
    elif "skip" not in form:
        groups.mark_group(
            session,
            actor,
            decision.covered,
            decision.share(),
            seen_marks=decision.seen_marks,
            comment=decision.comment,
            personal="personal" in form,
            ticked=decision.ticked,
        )
    elif "show" not in screen.path() and "selection" not in form:
        turns.skip(session, actor, next(iter(decision.included), answer))


@blueprint.post("/marks/<row:mark>/undo")
@allow(Permission.MARK)
def undo(mark: Mark) -> ResponseReturnValue:
    context.notify(undo_mark(context.session(), context.actor(), mark))
    undone = mark.id if mark.comment else None
    return redirect(url_for(".answer", answer=mark.answer, undone=undone, **screen.path()), 303)
