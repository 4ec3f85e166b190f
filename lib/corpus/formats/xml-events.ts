// Turns htmlparser2's tokens into events. Its own `Parser` builds an object for the attributes of every element,
// which halves the speed on corpora that have an element for each word.
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { IsoglossError } from '../../common/errors';
import { formatBytes } from '../../common/format';
import { limits } from '../../common/limits';

export interface XmlListener {
  /** `attributeText` is everything between the name and the end of the tag. */
  openElement(name: string, attributeText: string): void;
  closeElement(name: string): void;
  /** References are not decoded, and a chunk boundary may split one. */
  addRawText(text: string): void;
  addCdata(text: string): void;
  addDeclaration(text: string): void;
}

const ignoreToken = () => undefined;

/** The methods that start with `on` receive offsets into the whole input. */
export class XmlEventReader implements TokenizerCallbacks {
  private readonly tokenizer: Tokenizer;
  /** The input from `windowStart` on. */
  private window = '';
  private windowStart = 0;
  /** No later token starts before this offset. */
  private consumedEnd = 0;
  private nameStart = 0;
  private nameEnd = 0;

  readonly onattribdata = ignoreToken;
  readonly onattribentity = ignoreToken;
  readonly onattribend = ignoreToken;
  readonly onattribname = ignoreToken;
  readonly ontextentity = ignoreToken;
  readonly onend = ignoreToken;

  constructor(
    private readonly inputName: string,
    private readonly listener: XmlListener,
  ) {
    this.tokenizer = new Tokenizer({ xmlMode: true, decodeEntities: false }, this);
  }

  write(text: string): void {
    const remainder = this.window.slice(this.consumedEnd - this.windowStart);
    if (remainder.length > limits.recordBytes) {
      const limit = formatBytes(limits.recordBytes);
      throw new IsoglossError('BAD_CORPUS', `${this.inputName} has a tag, comment or CDATA section of over ${limit}.`);
    }
    // Concatenation would give a rope, which every slice has to unwrap.
    this.window = [remainder, text].join('');
    this.windowStart = this.consumedEnd;
    this.tokenizer.write(text);
  }

  end(): void {
    this.tokenizer.end();
  }

  private consume(start: number, end: number): string {
    this.consumedEnd = Math.max(this.consumedEnd, end);
    return this.window.slice(start - this.windowStart, end - this.windowStart);
  }

  ontext(start: number, end: number): void {
    this.listener.addRawText(this.consume(start, end));
  }

  onopentagname(start: number, end: number): void {
    this.nameStart = start;
    this.nameEnd = end;
  }

  onopentagend(end: number): void {
    this.listener.openElement(this.consume(this.nameStart, this.nameEnd), this.consume(this.nameEnd, end));
  }

  onselfclosingtag(end: number): void {
    this.onopentagend(end - 1);
    this.onclosetag(this.nameStart, this.nameEnd);
  }

  onclosetag(start: number, end: number): void {
    this.listener.closeElement(this.consume(start, end));
  }

  oncdata(start: number, end: number, delimiterLength: number): void {
    this.listener.addCdata(this.consume(start, end - delimiterLength));
  }

  ondeclaration(start: number, end: number): void {
    this.listener.addDeclaration(this.consume(start, end));
  }

  oncomment(_start: number, end: number): void {
    this.consumedEnd = end;
  }

  onprocessinginstruction(_start: number, end: number): void {
    this.consumedEnd = end;
  }
}
