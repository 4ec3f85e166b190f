// The `words-0.2` tokenizer. Checkpoints are keyed by their tokens, so those of 0.2.0 need its rules.
import { emojiPattern, hasUnspacedScript, removeAddresses, segmentWords } from './normalize';

const invisible = /(?![\u200b-\u200d])\p{Default_Ignorable_Code_Point}/gu;
const innerApostrophe = /(?<=[\p{L}\p{N}\p{M}])[’‘ʼ](?=[\p{L}\p{N}])/gu;
const separators = /[^\p{L}\p{N}\p{M}\p{Join_Control}'\n]{1,1000}/gu;
const leadingConnectors = /(?<![^ \n])['\p{Join_Control}\p{M}]{1,1000}/gu;
const trailingConnectors = /['\p{Join_Control}]{1,1000}(?![^ \n])|'{2,1000}/gu;

/** Like `normalizeRawTokens`, but all punctuation except an inner apostrophe divides words, and nothing is folded. */
export function normalizeAsVersion02(rawTokens: string): string {
  const lowerCase = rawTokens.toLowerCase().replace(invisible, '').normalize('NFC');
  const text = removeAddresses(lowerCase.replace(emojiPattern, ' ').replace(innerApostrophe, "'"))
    .replace(separators, ' ')
    .replace(trailingConnectors, ' ')
    .replace(leadingConnectors, '');
  return (hasUnspacedScript.test(text) ? text.replace(/[^ \n]+/g, segmentWords) : text).replaceAll('\n', ' \n');
}
