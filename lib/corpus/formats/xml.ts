// XML and TEI: the running text, without headers and editorial matter.
import { decodeHTMLStrict } from 'entities/decode';
import { IsoglossError } from '../../common/errors';
import { quoteExcerpt } from '../../common/format';
import { type Chunks, decodeUtf8 } from '../../io/chunks';
import { stripMarkup } from './inline-markup';
import type { ReadRequest } from './request';
import { parseAttributes, type Scope, StructuredWriter } from './structured-writer';
import {
  headerFields,
  inferTextElement,
  recordFields,
  type Role,
  roleByName,
  supersededReadings,
} from './xml-elements';
import { XmlEventReader, type XmlListener } from './xml-events';

interface Element {
  /** The local name, in lower case. */
  name: string;
  qualifiedName: string;
  attributeText: string;
  /** Parsed on first use. */
  attributes?: Scope['attributes'];
  role: Role | 'field';
  /** Whether a document ends where it ends. */
  isBoundary: boolean;
  /** Whether text has been found directly in it, which makes its unknown children inline. */
  hasText: boolean;
  /** These hold for its descendants too. */
  isInParagraph: boolean;
  isInTei: boolean;
  isSelected: boolean;
  excludedBy?: 'header' | 'skipped';
}

const maxPendingLength = 1 << 20;
const maxDepth = 1000;
const maxEntityLength = 1000;
const entityDeclaration = /ENTITY\s+([^\s%]+)\s+(?:"([^"]*)"|'([^']*)')/;
const entityReference = /&([^\s&;<]{1,40});/g;

/** For a text as short as a word, a loop is several times faster than `includes` and `trim`. */
function isPlainWord(text: string): boolean {
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code <= 0x26 || code >= 0x80) return false;
  }
  return true;
}

const collapseSpace = (text: string) =>
  isPlainWord(text) ? text : (text.includes('\n') ? text.replace(/\s+/g, ' ') : text).trim();

type ElementName = Pick<Element, 'name' | 'qualifiedName'> & { defaultRole?: Role };

function parseName(qualifiedName: string): ElementName {
  const name = qualifiedName.slice(qualifiedName.indexOf(':') + 1).toLowerCase();
  return { name, qualifiedName, defaultRole: roleByName.get(name) };
}

const createXmlError = (name: string, reason: string) => new IsoglossError('BAD_CORPUS', `${name} ${reason}.`);

const getLemma = ({ lemma, hw, lem }: Partial<Scope['attributes']>) => lemma ?? hw ?? lem;
const getTag = ({ upos, pos, msd, tag, c5, type, ana }: Partial<Scope['attributes']>) =>
  upos ?? pos ?? msd?.replace(/^UPosTag=(\w+).*/, '$1') ?? tag ?? c5 ?? type ?? ana;

class XmlTextExtractor implements XmlListener {
  readonly writer: StructuredWriter;
  readonly stack: Element[];
  readonly textElement: string | undefined;
  hasTextElement = false;
  /** The first end tag that did not match the open element. */
  mismatchedName?: string;
  readonly undefinedEntities = new Set<string>();
  private readonly entities = new Map<string, string>();
  /** Raw text since the last tag. The parser splits it at chunk boundaries, even inside a reference. */
  private pending = '';
  /** The open token or field, and its text. */
  private collector?: Element;
  private collected = '';
  /** The words inside the open token, which is then a contraction. */
  private innerTokens: Element[] = [];
  /** Whether white space before the next text is dropped. */
  private isJoining = false;
  private documentCount = 0;
  /** Most elements have the name of the one before. */
  private lastName: ElementName = parseName('');

  constructor(private readonly request: ReadRequest) {
    this.writer = new StructuredWriter(request);
    const head = request.head.toString('utf8', 0, 1 << 16);
    this.textElement = request.textField?.toLowerCase() ?? (/<tei/i.test(head) ? undefined : inferTextElement(head));
    const isSelected = this.textElement === undefined;
    this.stack = [
      {
        name: '',
        qualifiedName: '',
        attributeText: '',
        role: 'block',
        isBoundary: false,
        hasText: false,
        isInParagraph: false,
        isInTei: false,
        isSelected,
      },
    ];
  }

  private get current(): Element {
    return this.stack[this.stack.length - 1];
  }

  private decode(text: string): string {
    if (isPlainWord(text) || !text.includes('&')) return text;
    return text.replace(entityReference, (reference, name: string) => {
      const decoded = this.entities.get(name) ?? decodeHTMLStrict(reference);
      if (decoded !== reference) return decoded;
      if (this.undefinedEntities.size < 5) this.undefinedEntities.add(reference);
      return ' ';
    });
  }

  /** Receives the declarations of the internal DTD subset. External entities are never fetched. */
  addDeclaration(data: string): void {
    const match = entityDeclaration.exec(data);
    if (match) this.entities.set(match[1], this.decode(match.slice(2).join('')).slice(0, maxEntityLength));
  }

  addRawText(text: string): void {
    this.pending += text;
    if (this.pending.length < maxPendingLength) return;
    const { pending } = this;
    const end = pending.lastIndexOf(' ') + 1 || pending.length;
    this.pending = pending.slice(end);
    this.addText(this.decode(pending.slice(0, end)));
  }

  addCdata(text: string): void {
    this.flushText();
    this.addText(text);
  }

  private getAttributes(element: Element): Scope['attributes'] {
    return (element.attributes ??= parseAttributes(element.attributeText, (value) => this.decode(value)));
  }

  flushText(): void {
    if (this.pending === '') return;
    this.addText(this.decode(this.pending));
    this.pending = '';
  }

  private addText(text: string): void {
    const { writer, current } = this;
    if (this.collector) {
      if (current.excludedBy !== 'skipped' && this.collected.length < maxPendingLength) this.collected += text;
      return;
    }
    if (current.excludedBy || !current.isSelected) return;
    const content = text.trim();
    // The end of a DOCTYPE's internal subset reaches here as text.
    if (content === '' || (this.stack.length === 1 && /^\]\s*>$/.test(content))) {
      if (!this.isJoining) writer.addSpace();
      return;
    }
    current.hasText = true;
    if (!this.isJoining && text[0] !== content[0]) writer.addSpace();
    this.isJoining = false;
    const readable = this.request.tokenize === 'words' ? stripMarkup(content, 'utf8') : content;
    writer.addText(current.isInParagraph ? readable.replaceAll('\n', ' ').replaceAll('\r', ' ') : readable);
    if (text.at(-1) !== content.at(-1)) writer.addSpace();
  }

  private chooseRole(
    { name, defaultRole: role }: ElementName,
    attributeText: string,
    parent: Element,
  ): Element['role'] {
    if (parent.excludedBy === 'header') {
      return headerFields.has(name) || this.writer.isRequested('', name) ? 'field' : 'inline';
    }
    if (parent.excludedBy || (parent.name === 'choice' && supersededReadings.has(name))) return 'skipped';
    if (name === this.textElement) return role === 'paragraph' || role === 'token' ? role : 'block';
    const isInText = parent.isInParagraph || parent.hasText;
    if (!isInText && !parent.isInTei && this.stack.length > 1) {
      if (recordFields.has(name) || this.writer.isRequested(parent.name, name)) return 'field';
    }
    // TEI's <text> is part of a document, and so is a bare <text> in a record.
    if (name === 'text' && (parent.isInTei || attributeText.trim() === '')) return 'block';
    if (name === 'seg' && !isInText) return 'paragraph';
    // In HTML-like markup, <u> underlines.
    if (name === 'u' && isInText) return 'inline';
    return role ?? (isInText || this.collector ? 'inline' : 'block');
  }

  private holdsText(name: string): boolean {
    return name === this.textElement || ['document', 'utterance', 'paragraph'].includes(roleByName.get(name) ?? '');
  }

  /** For an element that was taken for a field, such as an `<author>` that holds that author's posts. */
  private reopenAsContainer(element: Element): void {
    this.collector = undefined;
    this.collected = '';
    element.role = 'block';
    this.writer.endDocument();
    this.markRecord(this.stack.length - 1);
  }

  openElement(qualifiedName: string, attributeText: string): void {
    this.flushText();
    const { writer, current: parent } = this;
    if (qualifiedName !== this.lastName.qualifiedName) this.lastName = parseName(qualifiedName);
    const { name } = this.lastName;
    if (parent === this.collector && parent.role === 'field' && !parent.excludedBy && this.holdsText(name)) {
      this.reopenAsContainer(parent);
    }
    const role = this.chooseRole(this.lastName, attributeText, parent);
    const element: Element = {
      name,
      qualifiedName,
      attributeText,
      attributes: undefined,
      role,
      isBoundary: false,
      hasText: false,
      isInParagraph: parent.isInParagraph || role === 'paragraph' || (role === 'utterance' && parent.isInTei),
      isInTei: parent.isInTei || name === 'tei' || name === 'tei.2',
      isSelected: parent.isSelected || name === this.textElement,
      excludedBy: parent.excludedBy ?? (role === 'header' || role === 'skipped' ? role : undefined),
    };
    if (name === this.textElement) this.hasTextElement = true;
    if (this.stack.length > maxDepth) {
      throw createXmlError(this.request.name, `has over ${maxDepth} open elements: end tags are missing`);
    }
    this.stack.push(element);
    if (this.collector) {
      if (role === 'token') this.innerTokens.push(element);
    } else if (role === 'token' || role === 'field') {
      this.collector = element;
    } else if (role === 'break') {
      this.isJoining = this.getAttributes(element).break === 'no';
      if (this.isJoining) writer.joinText();
      else if (name === 'lb') writer.addSpace();
    } else if (!element.excludedBy) {
      const isRoot = this.stack.length === 2 && role === 'block';
      element.isBoundary =
        isRoot ||
        role === 'document' ||
        role === 'utterance' ||
        (this.request.fields.length > 0 && writer.hasRequestedField({ name, attributes: this.getAttributes(element) }));
      if (element.isBoundary) {
        writer.endDocument();
        // A file is one text if its only document element is its root.
        if (role === 'document' && (this.documentCount++ > 0 || this.stack.length > 2)) writer.isWholeFile = false;
        this.updateScopes();
      } else if (role !== 'inline') writer.endLine();
    }
  }

  private updateScopes(depth = this.stack.length): void {
    this.writer.scopes = this.stack
      .slice(1, depth)
      .map((element) => ({ name: element.name, attributes: this.getAttributes(element) }));
  }

  private addToken(token: Element): void {
    const { writer, innerTokens } = this;
    if (!token.isSelected) return;
    const form = collapseSpace(this.collected);
    const join = token.attributeText.includes('join') ? this.getAttributes(token).join : '';
    if (join === 'left' || join === 'both') writer.joinTokens();
    else if (!this.isJoining) writer.addSpace();
    if (this.request.annotation === 'form') writer.addToken(form);
    else {
      const words = innerTokens.length > 0 && !getLemma(this.getAttributes(token)) ? innerTokens : [token];
      for (const attributes of words.map((word) => this.getAttributes(word))) {
        writer.addToken(form, getLemma(attributes), getTag(attributes));
      }
    }
    this.isJoining = join === 'right' || join === 'both';
    if (this.isJoining) writer.joinTokens();
  }

  /** Makes the text of `field` an attribute of the record or text that it describes. */
  private addField(field: Element): void {
    const depth = this.stack.findLastIndex(({ excludedBy }) => !excludedBy);
    const owner = this.stack[depth];
    owner.attributes = { [field.name]: collapseSpace(this.collected), ...this.getAttributes(owner) };
    this.markRecord(depth);
  }

  private markRecord(depth: number): void {
    const record = this.stack[depth];
    record.isBoundary = true;
    if (depth > 1) this.writer.isWholeFile = false;
    this.updateScopes(depth + 1);
  }

  closeElement(qualifiedName: string): void {
    const { stack } = this;
    this.flushText();
    if (this.current.qualifiedName !== qualifiedName) {
      this.mismatchedName ??= qualifiedName;
      const depth = stack.findLastIndex((element) => element.qualifiedName === qualifiedName);
      if (depth < 1) return;
      while (stack.length > depth + 1) this.closeCurrentElement();
    }
    if (stack.length > 1) this.closeCurrentElement();
  }

  private closeCurrentElement(): void {
    const { writer, stack, current: element } = this;
    stack.pop();
    if (element === this.collector) {
      if (element.role === 'token') this.addToken(element);
      else this.addField(element);
      this.collector = undefined;
      this.collected = '';
      if (this.innerTokens.length > 0) this.innerTokens = [];
    } else if (element.isBoundary) {
      writer.endDocument();
      this.updateScopes();
    } else if (!element.excludedBy && !this.collector && (element.role === 'paragraph' || element.role === 'block')) {
      writer.endLine();
      if (element.name === this.textElement && stack.length > 2) this.markRecord(stack.length - 1);
    }
  }
}

export async function readXml(chunks: Chunks, request: ReadRequest): Promise<void> {
  const { name, textField, addNote } = request;
  const extractor = new XmlTextExtractor(request);
  const reader = new XmlEventReader(name, extractor);
  for await (const text of decodeUtf8(name, chunks)) reader.write(text);
  reader.end();
  extractor.flushText();
  const { stack, mismatchedName, undefinedEntities } = extractor;
  // WikiExtractor's output and TREC's have many roots and unescaped text, so only a missing end is an error.
  if (stack.length > 1) {
    throw createXmlError(name, `is truncated or not well-formed XML: <${stack[1].qualifiedName}> is never closed`);
  }
  if (textField !== undefined && !extractor.hasTextElement) {
    throw createXmlError(name, `has no element ${quoteExcerpt(textField)}`);
  }
  if (mismatchedName !== undefined) {
    addNote(`it is not well-formed XML: </${mismatchedName}> does not match the open element.`);
  }
  if (undefinedEntities.size > 0) {
    addNote(`undefined entities were read as spaces: ${[...undefinedEntities].join(' ')}`);
  }
  extractor.writer.finish();
}
