import { groupBy } from '../db/grouping.ts';
import type { XmlElement } from '../soap/element.ts';
import { parseXml } from '../soap/parsing.ts';
import { describeIssue } from '../workflow/values/fields.ts';
import { SETTINGS, type Setting, type SettingName } from './schema.ts';
import { kindOf, namesOf, type Scope } from './scope.ts';
import { REASONS, RULES, SWITCHES } from './web-config-rules.ts';

export interface WebConfig {
  readonly values: Record<string, unknown>;
  /** It names elements and attributes, never their values: any of those may be a secret. */
  readonly leftOut: { what: string; why: string }[];
}

interface Finding {
  readonly what: string;
  readonly setting: SettingName;
  readonly value: unknown;
  /** The name of the behavior that it stands in, which is empty for the default one. Outside any, it applies to all services. */
  readonly behavior: string | undefined;
}

/** Elements that only hold others. */
const CONTAINERS =
  /^(configuration|location|system\.serviceModel|microsoft\.applicationServer|behaviors|serviceBehaviors|monitoring|workflowRuntime|commonParameters)$/i;

/** The settings that a Web.config or App.config amounts to. With a scope, only those that apply to all of it. */
export function readWebConfig(bytes: Uint8Array, scope?: Scope): WebConfig {
  const root = parseXml(bytes, 'The file');
  if (root.name !== 'configuration') {
    throw new Error(`The file is not a Web.config: its root is <${root.name}>, not <configuration>.`);
  }
  const reader = new WebConfigReader(scope);
  reader.visit(root, undefined, undefined);
  return reader.result();
}

class WebConfigReader {
  private readonly scope: Scope | undefined;
  private readonly findings: Finding[] = [];
  private readonly leftOut: WebConfig['leftOut'] = [];
  /** For each service that the file lists, without its namespace, the behavior that it names. */
  private readonly behaviorsOfServices = new Map<string, string>();

  constructor(scope: Scope | undefined) {
    this.scope = scope;
  }

  visit(node: XmlElement, parent: XmlElement | undefined, behavior: string | undefined): void {
    const { name, attributes } = node;
    const isInRuntime = /^workflowRuntime/i.test(parent?.name ?? '');

    if (name === 'services' && parent?.name === 'system.serviceModel') this.readServices(node);

    if (attributes.configSource !== undefined) {
      this.leaveOut(`${name}/@configSource`, 'Its settings are in another file. Paste them in here, and import again.');
    } else if (name === 'behavior') {
      this.readBehavior(node);
    } else if (name === 'location' && !['', '.'].includes(attributes.path ?? '')) {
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
      for (const child of node.children) this.visit(child, node, behavior);
    } else if (Object.hasOwn(RULES, name)) {
      this.read(name, attributes, behavior);
      for (const child of node.children) this.leaveOut(`${name}/${child.name}`);
    } else if (name === 'add') {
      this.leaveOut(/\w+(?=\s*(,|$))/.exec(attributes.type ?? '')?.[0] ?? `${parent?.name}/add`);
    } else {
      this.leaveOut(name, Object.hasOwn(REASONS, name) ? REASONS[name] : undefined);
    }
  }

  result(): WebConfig {
    // As in WCF, a service that names a behavior gets nothing from the default one.
    const [, , service] = this.scope ? namesOf(this.scope) : [];
    const own = (service && this.behaviorsOfServices.get(service)) || '';
    const applies = ({ behavior = own }: Finding): boolean => behavior === own;
    for (const finding of this.findings) if (!applies(finding)) this.leaveOut(finding.what, this.whyElsewhere(finding));

    const values: WebConfig['values'] = {};
    for (const [setting, findings] of groupBy(this.findings.filter(applies), (finding) => finding.setting)) {
      const candidates = new Set(findings.map(({ value }) => value));
      // Perdure has one switch for HTTP and HTTPS, and either of WCF's two publishes.
      if (setting === 'publishMetadata') values[setting] = candidates.has(true);
      else if (candidates.size === 1) [values[setting]] = candidates;
      else
        for (const { what, value } of findings)
          this.leaveOut(what, `Another part of the file differs. If this one is meant, set ${setting}=${value}.`);
    }
    return { values, leftOut: [...new Map(this.leftOut.map((entry) => [entry.what, entry])).values()] };
  }

  private whyElsewhere({ behavior, setting, value }: Finding): string {
    const users = [...this.behaviorsOfServices].flatMap(([service, named]) => (named === behavior ? service : []));
    if (behavior === '') return 'This service names a behavior, so the default one does not apply to it.';
    return users.length === 0
      ? `No service in the file names this behavior. Where it applies, set ${setting}=${value}.`
      : `It applies only to ${users.join(', ')}. Import the file again with --scope service:SITE/APP/${users[0]}.`;
  }

  private readServices({ children }: XmlElement): void {
    for (const { attributes } of children)
      this.behaviorsOfServices.set(attributes.name?.split('.').at(-1) ?? '', attributes.behaviorConfiguration ?? '');
  }

  /** `<remove>` and `<clear>` take away what stands above them, and what the behavior inherits from other files. */
  private readBehavior(node: XmlElement): void {
    const behavior = node.attributes.name ?? '';
    const removed = new Set<string>();
    let kept: XmlElement[] = [];
    for (const child of node.children) {
      if (child.name === 'clear' || child.name === 'remove') {
        const names = child.name === 'clear' ? Object.keys(SWITCHES) : [child.attributes.name ?? ''];
        for (const name of names) removed.add(name);
        kept = child.name === 'clear' ? [] : kept.filter(({ name }) => !names.includes(name));
      } else {
        removed.delete(child.name);
        kept.push(child);
      }
    }

    for (const child of kept) this.visit(child, node, behavior);
    for (const name of removed) {
      const what = `the removal of ${name}${placeIn(behavior)}`;
      const setting = Object.hasOwn(SWITCHES, name) && SWITCHES[name];
      if (setting) this.findings.push({ what, setting, value: false, behavior });
      else this.leaveOut(what, "It means .NET's own defaults, which are not imported. Set the values that you want.");
    }
  }

  private read(element: string, attributes: XmlElement['attributes'], behavior: string | undefined): void {
    const place = placeIn(behavior);
    if (element.toLowerCase().startsWith('sql')) {
      this.findings.push({ what: element + place, setting: 'persistence', value: true, behavior });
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
        this.findings.push({ what, setting, value: this.checked(setting, convert(text.trim())), behavior });
      } catch (error) {
        this.leaveOut(what, `${(error as Error).message.replace(/\.$/, '')}.`);
      }
    }
  }

  private checked(name: SettingName, converted: unknown): unknown {
    const { schema, scopes }: Setting = SETTINGS[name];
    const { data, error } = schema.safeParse(converted);
    if (error) throw new Error(describeIssue(error, name));
    if (this.scope && !scopes.includes(kindOf(this.scope))) {
      throw new Error(`It means ${name}=${data}, which can be set only for: ${scopes.join(', ')}`);
    }
    return data;
  }

  private leaveOut(what: string, why = 'It has no counterpart among the settings.'): void {
    this.leftOut.push({ what, why });
  }
}

function placeIn(behavior: string | undefined): string {
  return behavior ? ` in the behavior "${behavior}"` : '';
}
