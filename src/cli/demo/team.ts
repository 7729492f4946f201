import type { Input } from '../../contract/index.ts';
import type { Scenes } from '../../providers/index.ts';

const say = (text: string) => ({ say: text, everyMs: 45 });
const spend = (input: number, costUsd: number) => ({ usage: { input, output: Math.round(input / 40), costUsd } });
const send = (targetChatId: string, message: string, expectReport = true) => ({
  call: 'agent_send',
  input: { targetChatId, message, expectReport },
});
const hire = (title: string, owns?: string) => ({ call: 'agent_create', input: { title, owns, approval: 'instant' } });
const readNote = { call: 'workspace_note', input: { action: 'read' } };
const addNote = (text: string) => ({ call: 'workspace_note', input: { action: 'append', text } });
const subagent = (name: string, prompt: string) => ({ call: 'spawn_subagent', input: { name, prompt } });

/** What the agents say to each other. Each of these sets off the scene that answers it. */
const lines = {
  goal: 'Add coupons to the shop. Use a team, and have the result verified.',
  logic: 'Write discount(cents, code) in src/coupons.js, with a test. The team note has the rules.',
  form: 'Write the coupon form in web/coupon.html. The team note has the rules.',
  built: 'My part is built:',
  verify: 'Verify the coupon work. You built none of it, so trust none of it.',
  checkLogic: 'Check src/coupons.js against the team note.',
  checkForm: 'Check web/coupon.html against the team note.',
  agrees: 'It agrees with the team note:',
  verified: 'Verified: the test passes, and both files follow the note.',
  tidy: 'Coupons are done. Agree on the wording of the label with coupon-logic.',
  voucher: 'I would call it a voucher. Can you rename yours?',
  coupon: 'I would call it a coupon. Can you rename yours?',
};

export const lead = { title: 'lead', approval: 'instant', prompt: lines.goal } satisfies Partial<
  Input<'session.create'>
>;

/** A lead fans out, takes both reports and has a third agent verify; then two teammates argue until the loop guard holds them. */
export const teamScenes: Scenes = [
  {
    when: lines.goal,
    steps: [
      say('The logic and the form share no file, so two teammates can build them side by side.'),
      hire('coupon-logic', 'src/coupons.js and its test'),
      hire('coupon-form', 'web/coupon.html'),
      addNote(
        '- The form field is named `code`.\n- `TEA10` takes 10% off, rounded to whole cents.\n- An unknown code changes nothing.',
      ),
      send('$chat:coupon-logic', lines.logic),
      send('$chat:coupon-form', lines.form),
      spend(24_000, 0.16),
      say('Both are at work. Their reports will wake me.'),
    ],
  },
  {
    when: lines.logic,
    steps: [
      readNote,
      say('One table of codes and one rounding step will do. An unknown code falls through to no discount.'),
      {
        write: 'src/coupons.js',
        text: "const percents = new Map([['TEA10', 10]]);\n\nexport const discount = (cents, code) => cents - Math.round((cents * (percents.get(code) ?? 0)) / 100);\n",
      },
      {
        write: 'checks/coupons.js',
        text: "import assert from 'node:assert';\nimport test from 'node:test';\nimport { discount } from '../src/coupons.js';\n\ntest('TEA10 takes 10% off', () => assert.equal(discount(450, 'TEA10'), 405));\ntest('an unknown code changes nothing', () => assert.equal(discount(450, 'NOPE'), 450));\n",
      },
      addNote('The test is `checks/coupons.js`.'),
      spend(19_000, 0.13),
      send('$from', `${lines.built} src/coupons.js, tested by checks/coupons.js.`),
      say('Added `discount(cents, code)` and reported to the lead.'),
    ],
  },
  {
    when: lines.form,
    steps: [
      readNote,
      say(
        'The note names the field, so I need nothing from the logic. A label, one input and a button are enough, and the browser can insist that the field is filled.',
      ),
      {
        write: 'web/coupon.html',
        text: '<form class="coupon">\n  <label>Coupon <input name="code" required></label>\n  <button>Apply</button>\n</form>\n',
      },
      spend(15_000, 0.09),
      send('$from', `${lines.built} web/coupon.html.`),
      say('Added the form and reported to the lead.'),
    ],
  },
  {
    when: lines.built,
    steps: [
      say('A report is in.'),
      { gather: 2 },
      say('That makes both. Somebody who built neither part should check them.'),
      hire('verifier'),
      send('$last.chatId', lines.verify),
      spend(27_000, 0.05),
    ],
  },
  {
    when: lines.verify,
    steps: [
      { call: 'agent_read', input: { chatId: '$chat:coupon-logic' } },
      subagent('logic check', lines.checkLogic),
      subagent('form check', lines.checkForm),
      spend(17_000, 0.11),
      say('Two subagents are reading the files.'),
    ],
  },
  ...[
    [lines.checkLogic, 'src/coupons.js', 'the result is whole cents, and an unknown code changes nothing.'],
    [lines.checkForm, 'web/coupon.html', 'the field is named `code`, and it has a label.'],
  ].map(([when, read = '', finding]) => ({
    when,
    steps: [readNote, { read }, spend(8000, 0.03), say(`${lines.agrees} ${finding}`)],
  })),
  {
    when: lines.agrees,
    steps: [
      { gather: 2 },
      { call: 'task_spawn', input: { command: 'node --test checks/coupons.js' } },
      say('Both files read well. The test is running in the background.'),
    ],
  },
  {
    when: 'exited with code 0',
    steps: [send('$chat:lead', lines.verified), say('The test passes. Reported to the lead.')],
  },
  { when: 'Your background task', steps: [say('The test did not pass, so I cannot vouch for this work.')] },
  {
    when: lines.verified,
    steps: [
      send('$chat:coupon-form', lines.tidy, false),
      spend(29_000, 0.06),
      say('Coupons are in: two teammates built them, and a third verified them.'),
    ],
  },
  { when: lines.tidy, steps: [send('$chat:coupon-logic', lines.voucher)] },
  { when: lines.voucher, steps: [say('The note says coupon.'), send('$from', lines.coupon)] },
  { when: lines.coupon, steps: [say('Voucher reads better.'), send('$from', lines.voucher)] },
  { steps: [say('I am a scripted agent and have no scene for that.')] },
];
