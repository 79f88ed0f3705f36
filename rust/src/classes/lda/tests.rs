use super::*;

/// The joint probability by the urn scheme, one token at a time, with no gamma functions.
fn joint(tokens: &[(u32, u32, u32)], terms: usize, settings: &LdaSettings) -> f64 {
    let (alpha, beta) = (f64::from(settings.alpha), f64::from(settings.beta));
    let chances = tokens.iter().enumerate().map(|(at, &(document, term, topic))| {
        let count = |test: &dyn Fn(&(u32, u32, u32)) -> bool| {
            tokens[..at].iter().filter(|&token| test(token)).count() as f64
        };
        (count(&|t| t.0 == document && t.2 == topic) + alpha)
            / (count(&|t| t.0 == document) + alpha * settings.topics as f64)
            * (count(&|t| t.1 == term && t.2 == topic) + beta)
            / (count(&|t| t.2 == topic) + beta * terms as f64)
    });
    chances.product()
}

#[test]
fn visits_states_as_often_as_the_exact_posterior() {
    // Eighteen topics reach into a second cache line.
    let cases: [(usize, &[u32], &[u32]); 2] =
        [(3, &[0, 0, 0, 1, 1], &[0, 0, 1, 1, 2]), (18, &[0, 0], &[0, 1])];
    for (topics, documents, terms) in cases {
        let settings = LdaSettings { topics, alpha: 0.4, beta: 0.3, seed: 1 };
        let (watch, size) = (Watch::default(), terms[terms.len() - 1] as usize + 1);
        let mut lda = Lda::new(documents, terms, &settings, &watch).unwrap();
        let places = lda.blocks[0][0].tokens.clone();
        let exact: Vec<f64> = (0..topics.pow(places.len() as u32))
            .map(|state| {
                let topic = |at: u32| (state / topics.pow(at) % topics) as u32;
                let tokens = (0..).zip(&places).map(|(at, t)| (t.document, t.term, topic(at)));
                joint(&tokens.collect::<Vec<_>>(), size, &settings)
            })
            .collect();
        let (samples, mut visits) = (400_000, vec![0.0; exact.len()]);
        for sample in 0..samples {
            lda.sample(1, &watch).unwrap();
            let tokens = lda.blocks[0][0].tokens.iter().rev();
            let state = tokens.fold(0, |state, token| state * topics + token.topic as usize);
            visits[state] += 1.0 / f64::from(samples);
            if sample < 20 {
                let per_token = exact[state].ln() / places.len() as f64;
                assert!((lda.log_likelihood() - per_token).abs() < 1e-6);
            }
        }
        let sum: f64 = exact.iter().sum();
        let distance: f64 = exact.iter().zip(visits).map(|(p, q)| (p / sum - q).abs() / 2.0).sum();
        assert!(distance < 0.02, "{topics} topics: {distance}");
    }
}

/// Document `d` takes nine tenths of its terms from the twenty that belong to topic `d % 5`.
fn planted() -> (Vec<u32>, Vec<u32>) {
    let mut rng = seeded(3);
    let tokens = (0..30_000).map(|token| {
        let document = token % 500;
        let topic = if rng.random_bool(0.9) { document % 5 } else { rng.random_range(0..5) };
        (document, topic * 20 + rng.random_range(0..20))
    });
    tokens.unzip()
}

#[test]
fn finds_planted_topics_as_well_in_batches_as_one_by_one() {
    let ((documents, terms), watch) = (planted(), Watch::default());
    let likelihoods = [(1, 1), (8, BATCH)].map(|(shards, batch)| {
        // Now and then a chain gets stuck with two topics merged, so the likeliest of three counts.
        let chains = (0..3).map(|seed| {
            let settings = LdaSettings { topics: 5, alpha: 0.5, seed, ..Default::default() };
            let mut lda =
                Lda::with_grid(&documents, &terms, &settings, shards, batch, &watch).unwrap();
            lda.sample(100, &watch).unwrap();
            lda
        });
        let lda = chains.max_by(|a, b| a.log_likelihood().total_cmp(&b.log_likelihood())).unwrap();
        let best: Vec<u16> = lda.best_topics().iter().map(|best| best[0]).collect();
        assert!(best.chunks(5).all(|run| run == &best[..5]));
        assert!((1..=5).all(|topic| best.contains(&topic)));
        lda.log_likelihood()
    });
    assert!((likelihoods[0] - likelihoods[1]).abs() < 0.01, "{likelihoods:?}");
}
