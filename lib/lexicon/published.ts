// The vocabulary of the three lexicons that the published study used.

export const partsOfSpeech = ['Adjective', 'Adverb', 'Name', 'Noun', 'Verb', 'Other'];

export const usasPartOfSpeech: Record<string, string | undefined> = {
  Adjective: 'ADJ',
  Adverb: 'ADV',
  Name: 'PROPN',
  Noun: 'NOUN',
  Verb: 'VERB',
};

/** The top level of the UCREL Semantic Analysis System, by the first letter of a tag. */
export const usasDomains: Record<string, string | undefined> = {
  A: 'General & Abstract',
  B: 'Body & Individual',
  C: 'Arts & Crafts',
  E: 'Emotion',
  F: 'Food & Farming',
  G: 'Government & Public',
  H: 'Housing & Home',
  I: 'Money & Commerce',
  K: 'Entertainment',
  L: 'Life & Living Things',
  M: 'Movement & Travel',
  N: 'Numbers & Measures',
  O: 'Materials & Objects',
  P: 'Education',
  Q: 'Communication',
  S: 'Social Actions',
  T: 'Time',
  W: 'World & Environment',
  X: 'Psychological',
  Y: 'Science & Technology',
  Z: 'Names & Grammar',
};
