//! Web and mail addresses and bare domains, in any script.

use std::ops::Range;

use super::characters::{Character, Sort, is_invisible, wraps_anywhere};

/// In characters. Only a path can make an address longer.
const LONGEST_HOST: usize = 254;
const LONGEST_TOP_LEVEL: usize = 6;

fn sign(character: char) -> u8 {
    // These end an address, where their plain equals would not.
    if matches!(character, '—' | '―' | '…' | '，' | '；' | '！' | '（' | '）') {
        0
    } else {
        Character::of(character).sign
    }
}

fn is_word(character: char) -> bool {
    // One of the apostrophes counts as a letter in Unicode.
    let Character { sort, sign, .. } = Character::of(character);
    sign == 0 && !matches!(sort, Sort::Space | Sort::Other)
}

/// The length of the words that `text` starts with, and of up to `most` of the `signs` between
/// each two. Where a script without spaces meets another, the running text has taken over.
fn extent(text: &str, signs: &[u8], most: usize) -> usize {
    let (mut end, mut between, mut unspaced) = (0, 0, None);
    for (at, character) in text.char_indices() {
        if is_word(character) {
            if Character::of(character).sort != Sort::Mark {
                let now = wraps_anywhere(character);
                if unspaced.replace(now) == Some(!now) {
                    break;
                }
            }
            (end, between) = (at + character.len_utf8(), 0);
        } else if between < most && signs.contains(&sign(character)) {
            (between, unspaced) = (between + 1, None);
        } else {
            break;
        }
    }
    end
}

/// The length of the port, path or query that `text` starts with.
fn path_length(text: &str) -> usize {
    let mut end = extent(text, b"/.-_~%?#=&+:;,@!$*()", usize::MAX);
    if text[end..].starts_with(')') && text[..end].rfind('(') > text[..end].rfind(')') {
        end += 1;
    }
    text.len() - text[end..].trim_start_matches(['/', '=']).len()
}

/// Tells `example.org` from `e.g` and from two words with no space after the full stop.
fn is_domain(host: &str, has_path: bool, is_known: &impl Fn(&str) -> bool) -> bool {
    let host = host.replace(is_invisible, "");
    let labels: Vec<&str> = host.split(|c| sign(c) == b'.').collect();
    let [.., name, top] = labels[..] else { return false };
    let letters = |label: &str| label.chars().filter(|c| c.is_alphabetic()).count();
    let has_capital = top.contains(char::is_uppercase);
    if !(2..=LONGEST_TOP_LEVEL).contains(&letters(top))
        || top.contains(|c: char| c.is_numeric() || !is_word(c))
        || (has_capital && host.contains(char::is_lowercase))
    {
        return false;
    }
    let is_cased = has_capital || top.contains(char::is_lowercase);
    let is_new = match (is_known(name), is_known(top)) {
        (false, false) => true,
        (true, false) => is_cased,
        // Many a country's code is a word in some language.
        (false, true) => is_cased && letters(top) == 2,
        (true, true) => false,
    };
    let length = name.chars().count();
    let is_name = length > if labels.len() > 2 { 1 } else { 2 }
        // Without spaces, a long run before the stop is a sentence.
        && (is_cased || length <= LONGEST_TOP_LEVEL || !name.contains(wraps_anywhere));
    labels[0].eq_ignore_ascii_case("www")
        || (letters(name) > 0 && (has_path || (is_name && is_new)))
}

/// The addresses in `chunk`, which holds no spaces. `is_known` says what is an ordinary word.
pub fn find(chunk: &str, is_known: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let (mut found, mut end) = (Vec::new(), 0);
    let mut inner = chunk.chars();
    inner.next_back();
    if !inner.any(|character| matches!(sign(character), b'.' | b'/')) {
        return found;
    }
    while let Some(skipped) = chunk[end..].find(is_word) {
        let start = end + skipped;
        let word = extent(&chunk[start..], b"", 0);
        let next = |at: usize| chunk[at..].chars().map(sign);
        if next(start + word).take(3).eq(*b"://") {
            end = start + word + path_length(&chunk[start + word..]);
            found.push(start..end);
            continue;
        }
        end = start + extent(&chunk[start..], b".-_+@", 1);
        let host = &chunk[start..end];
        let has_path = next(end).next() == Some(b'/');
        if end == start + word || host.chars().count() > LONGEST_HOST {
            continue;
        }
        if let Some((_, domain)) = host.split_once(|c| sign(c) == b'@') {
            found.extend(domain.contains(|c| sign(c) == b'.').then_some(start..end));
        } else if is_domain(host, has_path, &is_known) {
            let rest = &chunk[end..];
            let has_port = rest.strip_prefix(':').is_some_and(|r| r.starts_with(char::is_numeric));
            end += if has_path || has_port { path_length(rest) } else { 0 };
            found.push(start..end);
        }
    }
    found
}
