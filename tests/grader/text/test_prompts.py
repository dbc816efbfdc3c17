from grader.text.prompts import relevant_part

FACT = "The box has a mass of 4 kilograms."
SCENE = "Asha and her friends met in the park on a sunny afternoon to play a game. " * 3
ASKED = "Why does it speed up?"


def test_a_short_prompt_is_kept_whole():
    assert relevant_part(f"{FACT} {ASKED}", "A force acts.") == f"{FACT} {ASKED}"


def test_a_long_prompt_keeps_what_it_asks_and_the_fact_that_the_reference_uses():
    prompt = f"{FACT} {SCENE}{ASKED} Use complete sentences, and check your spelling carefully."
    kept = relevant_part(prompt, "A force acts on its mass of 4 kilograms.")
    assert kept.startswith(FACT) and kept.endswith(ASKED) and len(kept) < len(prompt) / 2
