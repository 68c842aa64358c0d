import type { XmlElement } from '../soap/element.ts';
import { parseXml } from '../soap/parsing.ts';
import { describeIssue } from '../workflow/values/fields.ts';
import { SETTINGS, type Setting, type SettingName } from './schema.ts';
import type { ScopeKind } from './scope.ts';
import { REASONS, RULES } from './web-config-rules.ts';

export interface WebConfig {
  readonly values: Record<string, unknown>;
  /** It names elements and attributes, never their values: any of those may be a secret. */
  readonly leftOut: { what: string; why: string }[];
}

interface Finding {
  readonly what: string;
  readonly setting: SettingName;
  readonly value: unknown;
  /** It stands in a named behavior, which applies only to the services that ask for it. */
  readonly isNamed: boolean;
}

/** Elements that only hold others. */
const CONTAINERS =
  /^(configuration|location|system\.serviceModel|microsoft\.applicationServer|behaviors|serviceBehaviors|behavior|monitoring|workflowRuntime|commonParameters)$/i;

/** The settings that a Web.config or App.config amounts to. With a kind of scope, only those that can be set there. */
export function readWebConfig(bytes: Uint8Array, kind?: ScopeKind): WebConfig {
  const root = parseXml(bytes, 'The file');
  if (root.name !== 'configuration') {
    throw new Error(`The file is not a Web.config: its root is <${root.name}>, not <configuration>.`);
  }
  const survey = new Survey(kind);
  survey.visit(root, undefined, '');
  return survey.conclude();
}

class Survey {
  private readonly kind: ScopeKind | undefined;
  private readonly findings: Finding[] = [];
  private readonly leftOut: WebConfig['leftOut'] = [];

  constructor(kind: ScopeKind | undefined) {
    this.kind = kind;
  }

  visit(node: XmlElement, parent: XmlElement | undefined, behavior: string): void {
    const { name, attributes } = node;
    const isInRuntime = /^workflowRuntime/i.test(parent?.name ?? '');

    if (name === 'location' && !['', '.'].includes(attributes.path ?? '')) {
      this.leaveOut(`location "${attributes.path}"`, 'It applies to another path. Set its values at that scope.');
    } else if (name === 'default' && parent?.name === 'monitoring') {
      const { enabled, ...others } = attributes;
      this.read(
        'monitoring',
        /^false$/i.test(enabled ?? '') ? { ...others, monitoringLevel: 'Off' } : others,
        behavior,
      );
    } else if (name === 'add' && /\bSqlWorkflowPersistenceService\b/.test(attributes.type ?? '')) {
      const { type: _type, ...parameters } = attributes;
      this.read('SqlWorkflowPersistenceService', parameters, behavior);
    } else if (name === 'add' && /^commonParameters$/i.test(parent?.name ?? '')) {
      this.read('SqlWorkflowPersistenceService', { [attributes.name ?? '']: attributes.value }, behavior);
    } else if (CONTAINERS.test(name) || /^workflowRuntime/i.test(name) || (isInRuntime && /^services$/i.test(name))) {
      const inside = name === 'behavior' ? (attributes.name ?? '') : behavior;
      for (const child of node.children) this.visit(child, node, inside);
    } else if (Object.hasOwn(RULES, name)) {
      this.read(name, attributes, behavior);
      for (const child of node.children) this.leaveOut(`${name}/${child.name}`);
    } else if (name === 'add') {
      this.leaveOut(/\w+(?=\s*(,|$))/.exec(attributes.type ?? '')?.[0] ?? `${parent?.name}/add`);
    } else {
      this.leaveOut(name, Object.hasOwn(REASONS, name) ? REASONS[name] : undefined);
    }
  }

  conclude(): WebConfig {
    const values: WebConfig['values'] = {};
    for (const setting of new Set(this.findings.map((finding) => finding.setting))) {
      const all = this.findings.filter((finding) => finding.setting === setting);
      const general = all.filter(({ isNamed }) => !isNamed);
      const candidates = new Set((general.length > 0 ? general : all).map(({ value }) => value));
      if (candidates.size === 1) [values[setting]] = candidates;

      for (const { what, value } of all.filter(({ value }) => value !== values[setting])) {
        this.leaveOut(what, `Another part of the file differs. Where this one applies, set ${setting}=${value}.`);
      }
    }
    return { values, leftOut: [...new Map(this.leftOut.map((entry) => [entry.what, entry])).values()] };
  }

  private read(element: string, attributes: XmlElement['attributes'], behavior: string): void {
    const place = behavior ? ` in the behavior "${behavior}"` : '';
    const isNamed = behavior !== '';
    if (element.toLowerCase().startsWith('sql')) {
      this.findings.push({ what: element + place, setting: 'persistence', value: true, isNamed });
    }

    for (const [attribute, text = ''] of Object.entries(attributes)) {
      const what = `${element}/@${attribute}${place}`;
      const rule = Object.entries(RULES[element] ?? {}).find(
        ([name]) => name.toLowerCase() === attribute.toLowerCase(),
      )?.[1];
      if (typeof rule !== 'object') {
        this.leaveOut(what, rule);
        continue;
      }
      try {
        const { setting, convert } = rule;
        this.findings.push({ what, setting, value: this.checked(setting, convert(text.trim())), isNamed });
      } catch (error) {
        this.leaveOut(what, `${(error as Error).message.replace(/\.$/, '')}.`);
      }
    }
  }

  private checked(name: SettingName, converted: unknown): unknown {
    const { schema, scopes }: Setting = SETTINGS[name];
    const { data, error } = schema.safeParse(converted);
    if (error) throw new Error(describeIssue(error, name));
    if (this.kind && !scopes.includes(this.kind)) {
      throw new Error(`It means ${name}=${data}, which can be set only for: ${scopes.join(', ')}`);
    }
    return data;
  }

  private leaveOut(what: string, why = 'It has no counterpart among the settings.'): void {
    this.leftOut.push({ what, why });
  }
}
