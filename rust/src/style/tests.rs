use super::*;
use crate::lexicon::Spelling;
use crate::planted;

fn restyled(corpus: &Corpus, change: impl Fn(usize, &str) -> String) -> Corpus {
    let forms = (0..corpus.word_count())
        .filter_map(|row| Some((row, change(row, corpus.form().get(row)?))));
    let corpus = corpus.with_forms(corpus.form().changed(forms.collect()));
    let corpus = corpus.select(&Vec::from_iter(0..corpus.sentence_count()));
    corpus.with_spelling(Arc::new(Spelling::learn(corpus.form_counts())))
}

fn forms(corpus: &Corpus) -> Vec<&str> {
    (0..corpus.word_count()).filter_map(|row| corpus.form().get(row)).collect()
}

fn restore(gold: &Corpus, text: &Corpus) -> Corpus {
    let style = Style::train(gold, None, 0, &Watch::default()).unwrap();
    let text = text.stripped().with_spelling(Arc::new(gold.spelling().clone()));
    style.restore(&text, &Watch::default()).unwrap()
}

#[test]
fn unseen_nouns_get_their_capitals_back() {
    let [gold, test] = [1, 2].map(|seed| {
        let plain = planted::treebank(200, seed);
        let is_noun = |row| plain.upos.get(row) == Some("NOUN");
        restyled(
            &plain,
            |row, form| if is_noun(row) { crate::rewrite::capitalised(form) } else { form.into() },
        )
    });
    for change in [str::to_lowercase, str::to_uppercase, str::to_owned] {
        assert_eq!(forms(&restore(&gold, &restyled(&test, |_, form| change(form)))), forms(&test));
    }
}

#[test]
fn capitals_give_back_the_letters_that_they_hide() {
    let gold =
        Corpus::from_words(&vec![vec!["Die", "große", "McStraße", "était", "là"]; 20]).unwrap();
    let text = Corpus::from_words(&[vec!["DIE", "GROSSE", "MCSTRASSE", "ETAIT", "LÀ"]]).unwrap();
    assert_eq!(forms(&restore(&restyled(&gold, |_, form| form.into()), &text)), forms(&gold)[..5]);
}

#[test]
fn a_treebank_without_capitals_sees_none() {
    let gold = restyled(&planted::treebank(20, 1), |_, form| form.into());
    let text =
        restyled(&gold, |row, form| if row % 3 == 0 { form.to_uppercase() } else { form.into() });
    assert_eq!(forms(&restore(&gold, &text)), forms(&gold));
}

#[test]
fn a_few_vowel_marks_go_and_a_full_set_stays() {
    let words = [vec!["كَتَبَ", "وَلَدٌ", "دَرْساً", "."], vec!["كتب", "ولد", "درساً", "."]];
    let text = restyled(&Corpus::from_words(&words).unwrap(), |_, form| form.into());
    assert_eq!(
        forms(&restore(&text, &text)),
        [&words[0][..], &["كتب", "ولد", "درسا", "."]].concat()
    );
}

#[test]
fn raw_text_gives_the_case_of_words_that_the_treebank_lacks() {
    let corpus = |lines: &str| restyled(&Corpus::from_lines(lines).unwrap(), |_, form| form.into());
    let gold = corpus(&"We saw cats\nWe saw dogs\nWe saw birds\n".repeat(5));
    let raw = corpus("They met Webb\nThey met NATO\nCows met owls");
    let style = Style::train(&gold, Some(&raw), 0, &Watch::default()).unwrap();
    let text = style.restore(&corpus("we saw webb\nWE SAW NATO\nowls saw cows"), &Watch::default());
    assert_eq!(forms(&text.unwrap()).join(" "), "We saw Webb We saw NATO Owls saw cows");
}
