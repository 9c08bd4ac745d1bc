// Ranks pages for a query, and shows the best passages of each. `regbookIndex` is a list of
// { url, title, sections: [{ id, heading, text, terms, isReference }] }.
{
  const WORD = /[\p{L}\p{N}]+/gu;
  const STOP_WORDS = new Set("a an and are for how in is of on s the to what".split(" "));
  const MAX_PASSAGES = 3;

  const stemWord = (word) => {
    const normalized = word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
    return normalized.replace(/ies$/, "y").replace(/(?<=...)(ing|ed|es|e|(?<!s)s)$/, "");
  };

  const tokenCache = new Map();
  const tokenize = (text) => {
    if (!tokenCache.has(text)) {
      const matches = [...text.matchAll(WORD)];
      const tokens = matches.map(({ 0: word, index }) => ({ word, stem: stemWord(word), offset: index }));
      tokenCache.set(text, tokens.filter(({ word }) => !STOP_WORDS.has(word.toLowerCase())));
    }
    return tokenCache.get(text);
  };

  // Scores `token` against `queryToken`, from 0 to 1. Acronyms are case-sensitive: BLUE is not "blue".
  const scoreToken = (token, queryToken) => {
    if (token.stem !== queryToken.stem) {
      return queryToken.stem.length > 2 && token.stem.startsWith(queryToken.stem) ? 0.3 : 0;
    }
    const isAcronym = /^\p{Lu}{2,}$/u.test(queryToken.word);
    return isAcronym && !token.word.startsWith(queryToken.word) ? 0.02 : 1;
  };

  // Returns the weight in `text` of each query token and of the whole phrase, and the best match's offset.
  const matchQuery = (text, query) => {
    const tokens = tokenize(text);
    const tokenWeights = query.map((queryToken) => tokens.reduce((sum, token) => sum + scoreToken(token, queryToken), 0));
    const scorePhraseAt = (start) =>
      query.reduce((product, queryToken, i) => product * (tokens[start + i] ? scoreToken(tokens[start + i], queryToken) : 0), 1);
    const phraseScores = tokens.map((_, start) => scorePhraseAt(start));
    const bestIndex = phraseScores.indexOf(Math.max(0, ...phraseScores) || NaN);
    const bestToken = tokens[bestIndex] ?? tokens.find((token) => query.some((queryToken) => scoreToken(token, queryToken)));
    return { tokenWeights, phraseWeight: phraseScores.reduce((a, b) => a + b, 0), offset: bestToken?.offset ?? 0 };
  };

  const scoreMatch = ({ tokenWeights, phraseWeight }) => 3 * Math.log1p(phraseWeight) + Math.log1p(Math.min(...tokenWeights));

  const rankPage = (page, query) => {
    const title = matchQuery(page.title, query);
    const passages = page.sections.flatMap((section) => {
      const [heading, text, terms] = [section.heading, section.text, section.terms].map((part) =>
        matchQuery(part, query),
      );
      const hasToken = (i) => heading.tokenWeights[i] + text.tokenWeights[i] + terms.tokenWeights[i];
      if (!query.every((_, i) => hasToken(i))) return [];
      const score = 0.01 + scoreMatch(text) + 2 * scoreMatch(heading) + 1.5 * scoreMatch(terms);
      return [{ section, offset: text.offset, score: section.isReference ? score / 3 : score }];
    });
    passages.sort((a, b) => b.score - a.score);
    const score = passages.reduce((sum, passage, i) => sum + passage.score / (i + 1), 0);
    return { page, passages, score: score + 5 * scoreMatch(title) };
  };

  const createElement = (tag, properties, ...children) => {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  };

  const createExcerpt = (sectionText, matchOffset, query) => {
    const lineStart = sectionText.lastIndexOf("\n", matchOffset) + 1;
    const [text, offset] = [sectionText.slice(lineStart).split("\n", 1)[0], matchOffset - lineStart];
    const start = offset < 70 ? 0 : text.lastIndexOf(" ", offset - 60) + 1;
    const end = text.indexOf(" ", start + 190);
    const excerpt = (start ? "… " : "") + (end < 0 ? text.slice(start) : `${text.slice(start, end)} …`);
    const nodes = excerpt.split(/([\p{L}\p{N}]+)/u).map((word) => {
      const isHit = query.some((queryToken) => scoreToken({ word, stem: stemWord(word) }, queryToken) > 0.1);
      return isHit ? createElement("mark", {}, word) : word;
    });
    return createElement("p", {}, ...nodes);
  };

  const showResults = (text) => {
    const query = tokenize(text);
    const ranked = query.length ? regbookIndex.map((page) => rankPage(page, query)) : [];
    const hits = ranked.filter((hit) => hit.passages.length).sort((a, b) => b.score - a.score);
    const items = hits.map(({ page, passages }) => {
      const item = createElement("li", {}, createElement("h2", {}, createElement("a", { href: page.url }, page.title)));
      for (const { section, offset } of passages.slice(0, MAX_PASSAGES)) {
        const linkText = section.heading === page.title ? "Opening" : section.heading;
        item.append(createElement("a", { href: `${page.url}#${section.id}` }, linkText), createExcerpt(section.text, offset, query));
      }
      return item;
    });
    const summary = ["No page matches", "1 page matches"][hits.length] ?? `${hits.length} pages match`;
    document.getElementById("search-results").replaceChildren(...items);
    document.getElementById("search-status").textContent = text.trim() && `${summary} “${text}”.`;
  };

  const input = document.querySelector("form.search input");
  let debounceTimer;
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", () => {
    clearTimeout(debounceTimer);
    debounceTimer = setTimeout(() => {
      showResults(input.value);
      history.replaceState(null, "", `?${new URLSearchParams({ q: input.value })}`);
    }, 150);
  });
  if (!input.value) input.focus();
  showResults(input.value);
}
